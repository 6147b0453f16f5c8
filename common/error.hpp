#pragma once

#include <stdexcept>
#include <string>

namespace lbrsim {

// Exit statuses of lbrsim's own failures, as env(1) and timeout(1) use them.
enum class Failure { simulator = 125, cannot_run = 126, not_found = 127 };

// A failure to tell the user about. The message names the cause and needs no more context.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, Failure failure = Failure::simulator)
      : std::runtime_error(message), failure_(failure) {}

  int exit_status() const { return static_cast<int>(failure_); }

 private:
  Failure failure_;
};

// Settings that are each in range but cannot hold together. `key` is the one to point at.
class SettingError : public Error {
 public:
  SettingError(const std::string& key, const std::string& reason)
      : Error(key + ": " + reason), key_(key) {}

  const std::string& key() const { return key_; }

 private:
  std::string key_;
};

}  // namespace lbrsim
