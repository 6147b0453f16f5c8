// Processes that run beside the test.
#pragma once

#include <sys/types.h>

#include <functional>

#include "tests/support/process.hpp"

namespace lbrsim::test {

// A process that is sent SIGTERM with the object, and whose output goes to the test's.
class Background {
 public:
  explicit Background(const Command& command);
  ~Background();
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;

  // Waits for its end, and gives its status as a shell does.
  int stop(int signal);

 private:
  pid_t id_;
};

// Throws if the condition does not come true in some minutes.
void wait_until(const std::function<bool()>& condition);

}  // namespace lbrsim::test
