#include "tests/support/background.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>
#include <utility>

namespace lbrsim::test {

Background::Background(const Command& command) : id_(fork()) {
  if (id_ < 0) throw std::runtime_error("cannot start " + command.front());
  if (id_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  execvp(command.front().c_str(), argument_vector(command).data());
  _exit(127);
}

Background::~Background() {
  if (id_ != 0) stop(SIGTERM);
}

int Background::stop(int signal) {
  if (id_ == 0) throw std::logic_error("the process has been stopped already");
  kill(id_, signal);
  return await_status(std::exchange(id_, 0));
}

void wait_until(const std::function<bool()>& condition) {
  useconds_t waited = 0;
  while (!condition()) {
    if (waited > 180'000'000) throw std::runtime_error("waited in vain");
    const useconds_t pause = 1000 + waited / 10;
    usleep(pause);
    waited += pause;
  }
}

}  // namespace lbrsim::test
