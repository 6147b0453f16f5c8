#pragma once

#include <xbyak/xbyak.h>

#include <span>

#include "common/types.hpp"

namespace lbrsim::isa::translator {

// Xbyak, with jumps whose targets are not written yet. Its own labels would take most of the time.
class Emitter : public Xbyak::CodeGenerator {
 public:
  enum Condition : u8 {
    kAboveOrEqual = 3,
    kEqual,
    kNotEqual,
    kBelowOrEqual,
    kAbove,
    kLessOrEqual = 14,
  };

  explicit Emitter(std::span<u8> room) : CodeGenerator(room.size(), room.data()) {}

  std::size_t jump_if(u8 condition) {
    db(0x0F);
    db(0x80 | condition);
    dd(0);
    return getSize();
  }

  // Makes the jump lead here.
  void land(std::size_t jump) { rewrite(jump - 4, getSize() - jump, 4); }
};

}  // namespace lbrsim::isa::translator
