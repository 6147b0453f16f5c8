#pragma once

#include <string>
#include <string_view>

namespace lbrsim::simulation {

// An output that takes its name only once it is whole, so a failure leaves the earlier file alone.
// A device or a pipe, such as /dev/null or /dev/stdout, is written in place instead.
// Every member throws Error with the path and the cause.
class PendingFile {
 public:
  // Finds out now whether the file can be written.
  explicit PendingFile(std::string path);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  const std::string& path() const { return path_; }
  bool in_place() const { return draft_.empty(); }
  // Where the content goes until `commit`.
  const std::string& draft_path() const { return in_place() ? path_ : draft_; }

  void write(std::string_view content) const;
  // With `keep_old`, an earlier file becomes NAME.old.
  void commit(bool keep_old = false);

 private:
  [[noreturn]] void fail(int error) const;

  std::string path_;
  std::string destination_;  // With links resolved.
  std::string draft_;
};

}  // namespace lbrsim::simulation
