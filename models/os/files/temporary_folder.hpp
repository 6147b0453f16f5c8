#pragma once

#include <string>

#include "models/os/files/file.hpp"

namespace lbrsim::os {

// The folder behind kOwnTemporaryFolder. It is made when first wanted, and goes with the run.
class TemporaryFolder {
 public:
  TemporaryFolder() = default;
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const FilePtr& open();

 private:
  std::string path_;
  FilePtr folder_;
};

}  // namespace lbrsim::os
