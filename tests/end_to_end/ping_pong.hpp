// Two copies of ping_pong that take turns, and whose branches can be told apart by address.
#pragma once

#include "tests/end_to_end/recording.hpp"

namespace lbrsim::test {

// Whether it is in ping_pong_high.
inline bool is_high(u64 address) { return address >= 0x1000'0000; }

inline Recording take_turns(const Command& settings, const std::string& arguments) {
  return run_tasks(settings,
                   {workload("ping_pong " + arguments), workload("ping_pong_high " + arguments)});
}

}  // namespace lbrsim::test
