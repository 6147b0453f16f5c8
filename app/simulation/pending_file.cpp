#include "app/simulation/pending_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "common/error.hpp"

namespace lbrsim::simulation {
namespace {

// Renaming over the file behind stdout or stderr would lose what the program wrote there.
bool is_own_stream(const struct stat& file) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat stream {};
    if (fstat(descriptor, &stream) == 0 && stream.st_dev == file.st_dev &&
        stream.st_ino == file.st_ino) {
      return true;
    }
  }
  return false;
}

}  // namespace

PendingFile::PendingFile(std::string path) : path_(std::move(path)) {
  if (struct stat file{}; stat(path_.c_str(), &file) == 0) {
    if (S_ISDIR(file.st_mode)) fail(EISDIR);
    if (!S_ISREG(file.st_mode) || is_own_stream(file)) return;
    if (access(path_.c_str(), W_OK) != 0) fail(errno);
  }
  std::error_code error;
  destination_ = std::filesystem::weakly_canonical(std::filesystem::absolute(path_), error);
  if (error) fail(error.value());
  draft_ = destination_ + ".tmp" + std::to_string(getpid());
  try {
    write("\n");  // An empty file would fit on a full disk.
  } catch (const Error&) {
    unlink(draft_.c_str());
    throw;
  }
}

PendingFile::~PendingFile() {
  if (!in_place()) unlink(draft_.c_str());
}

void PendingFile::write(std::string_view content) const {
  std::FILE* file = std::fopen(draft_path().c_str(), in_place() ? "a" : "w");
  if (file == nullptr) fail(errno);
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  if (std::fclose(file) != 0 || !written) fail(errno);
}

void PendingFile::commit(bool keep_old) {
  if (in_place()) return;
  if (keep_old && std::rename(destination_.c_str(), (destination_ + ".old").c_str()) != 0 &&
      errno != ENOENT) {
    fail(errno);
  }
  if (std::rename(draft_.c_str(), destination_.c_str()) != 0) fail(errno);
}

void PendingFile::fail(int error) const {
  throw Error("cannot write " + path_ + ": " + std::strerror(error));
}

}  // namespace lbrsim::simulation
