// A bytecode interpreter that runs a random program: one indirect jump an operation, and in some
// handlers a branch on the data.
#include "workloads/synthetic/runtime.hpp"

namespace lbrsim::synthetic {
namespace {

enum class Operation : u8 {
  add,
  subtract,
  multiply,
  mix,
  rotate,
  swap,
  collatz,
  count_bits,
  load,
  store,
};
constexpr u64 kOperations = 10;
constexpr u64 kLongestProgram = 1 << 16;

Operation program[kLongestProgram];

class Machine {
 public:
  void execute(Operation operation) {
    switch (operation) {
      case Operation::add: a_ += b_; break;
      case Operation::subtract: b_ -= a_ + 1; break;
      case Operation::multiply: a_ *= b_ | 1; break;
      case Operation::mix: a_ ^= a_ >> 29; break;
      case Operation::rotate: b_ = b_ << 13 | b_ >> 51; break;
      case Operation::swap: swap(); break;
      case Operation::collatz: collatz(); break;
      case Operation::count_bits: count_bits(); break;
      case Operation::load: b_ += memory_[a_ % kWords]; break;
      case Operation::store: memory_[b_ % kWords] = a_; break;
      default: __builtin_unreachable();
    }
  }

  u64 result() const { return a_ ^ b_; }

 private:
  static constexpr u64 kWords = 16;

  void swap() {
    const u64 old = a_;
    a_ = b_;
    b_ = old;
  }

  void collatz() {
    while (a_ % 2 == 0 && a_ != 0) a_ /= 2;
    a_ = 3 * a_ + 1;
  }

  void count_bits() {
    for (u64 bits = a_ % 16; bits != 0; bits &= bits - 1) b_ += bits;
  }

  u64 a_ = 1;
  u64 b_ = 2;
  u64 memory_[kWords] = {};
};

}  // namespace

Parameter parameters[] = {{"rounds", 1000}, {"length", 300, kLongestProgram}, {"seed", 1}};

u64 workload(u64 rounds, u64 length, u64 seed) {
  for (u64 at = 0; at < length; ++at) {
    program[at] = static_cast<Operation>(next_random(seed) % kOperations);
  }
  Machine machine;
  for (u64 round = 0; round < rounds; ++round) {
    for (u64 at = 0; at < length; ++at) machine.execute(program[at]);
  }
  return machine.result();
}

}  // namespace lbrsim::synthetic
