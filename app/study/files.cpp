#include "app/study/files.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <sstream>

#include "common/error.hpp"

namespace lbrsim::study {

std::optional<std::string> read_file(const std::string& path) {
  const std::ifstream file(path);
  if (!file) return std::nullopt;
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

void replace_file(const std::string& path, std::string_view content) {
  const std::string draft = path + ".lbrsim-draft";
  std::ofstream file(draft);
  file << content;
  file.close();
  if (!file || std::rename(draft.c_str(), path.c_str()) != 0) {
    const std::string cause = std::strerror(errno);
    std::remove(draft.c_str());
    throw Error("cannot write " + path + ": " + cause);
  }
}

}  // namespace lbrsim::study
