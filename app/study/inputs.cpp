#include "app/study/inputs.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "app/config/task_paths.hpp"
#include "app/config/text.hpp"
#include "app/study/folder.hpp"

namespace lbrsim::study {
namespace {

namespace fs = std::filesystem;

std::string file_digest(const std::string& path) {
  std::error_code not_a_path;  // Most words of a command are none.
  if (!fs::is_regular_file(path, not_a_path)) return "";
  std::ifstream file(path);
  std::string chunk(1 << 20, '\0');
  std::string sum = digest("");
  while (file.read(chunk.data(), std::ssize(chunk)).gcount() > 0) {
    sum = digest(sum + digest({chunk.data(), static_cast<std::size_t>(file.gcount())}));
  }
  return sum;
}

// A study's output may lie inside a folder of inputs, and is no input.
void add_files(const fs::path& path, std::set<std::string>& files) {
  files.insert(path);
  if (!fs::is_directory(path)) return;
  for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
    if (entry->is_directory() && fs::exists(entry->path() / kMarkerFile)) {
      entry.disable_recursion_pending();
    }
    files.insert(entry->path());
  }
}

std::string environment_digest() {
  std::string all;
  for (char** entry = environ; *entry != nullptr; ++entry) all.append(*entry).push_back('\0');
  return digest(all);
}

}  // namespace

std::string digest(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

Inputs::Inputs(const Study& study) : common_lines_(file_digest("/proc/self/exe") + " lbrsim\n") {
  std::set<std::string> files;
  for (const std::string& input : study.inputs) add_files(input, files);
  for (const std::string& file : files) common_lines_ += line_for(file);
}

std::string Inputs::fingerprint(const config::RunConfig& config) {
  std::string lines = common_lines_;
  for (const os::TaskConfig& task : config.os.tasks) {
    if (task.inherit_env) lines += environment_digest() + " environment\n";
    for (const std::string& path : config::named_paths(task)) lines += line_for(path);
  }
  return lines;
}

std::vector<std::string> Inputs::changed_files() const {
  std::vector<std::string> changed;
  for (const auto& [path, before] : digests_) {
    if (file_digest(path) != before) changed.push_back(path);
  }
  return changed;
}

std::string Inputs::line_for(const std::string& path) {
  const auto [entry, is_new] = digests_.try_emplace(path);
  if (is_new) entry->second = file_digest(path);
  return entry->second.empty() ? "" : entry->second + " " + path + "\n";
}

}  // namespace lbrsim::study
