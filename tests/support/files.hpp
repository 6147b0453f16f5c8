#pragma once

#include <string>
#include <vector>

#include "common/temporary_folder.hpp"

namespace lbrsim::test {

// A new, empty folder that is removed with the object.
class Scratch {
 public:
  Scratch();

  const std::string& path() const { return path_; }
  std::string path(const std::string& name) const { return path_ + "/" + name; }

  // Makes any missing folders, and returns the file's path.
  std::string write(const std::string& name, const std::string& content) const;

 private:
  TemporaryFolder folder_;
  std::string path_;
};

// Throws if the file cannot be read.
std::string read_file(const std::string& path);

bool exists(const std::string& path);

// A separator at the very end starts no further piece, so this also splits text into lines.
std::vector<std::string> split(const std::string& text, char separator);

}  // namespace lbrsim::test
