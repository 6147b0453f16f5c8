#include "models/os/files/temporary_folder.hpp"

#include <fcntl.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "common/error.hpp"

namespace lbrsim::os {

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (folder_) std::filesystem::remove_all(path_, ignored);
}

const FilePtr& TemporaryFolder::open() {
  if (folder_) return folder_;
  path_ = std::filesystem::temp_directory_path() / "lbrsim-XXXXXX";
  if (mkdtemp(path_.data()) == nullptr) {
    throw Error("cannot make the temporary folder " + path_ + ": " + std::strerror(errno));
  }
  return folder_ = std::make_shared<File>(::open(path_.c_str(), O_PATH | O_CLOEXEC));
}

}  // namespace lbrsim::os
