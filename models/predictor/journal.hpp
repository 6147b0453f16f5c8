#pragma once

#include <cstring>
#include <vector>

#include "common/types.hpp"

namespace lbrsim::predictor {

// What the predictors held before they learnt from some branches, so that this can be taken back.
class Journal {
 public:
  // Returns the value, which may now be changed.
  template <typename T>
  [[gnu::always_inline]] T& keep(T& value) {
    static_assert(sizeof value <= sizeof(u64));
    if (next_ == notes_.end()) [[unlikely]] {
      grow();
    }
    u64 old = 0;
    std::memcpy(&old, &value, sizeof value);
    *next_++ = {&value, old, sizeof value};
    return value;
  }

  void clear() { next_ = notes_.begin(); }

  void take_back() {
    while (next_ != notes_.begin()) {
      const Note& note = *--next_;
      std::memcpy(note.place, &note.old, note.size);
    }
  }

 private:
  struct Note {
    void* place;
    u64 old;
    std::size_t size;
  };

  [[gnu::noinline]] void grow() {
    const std::size_t size = notes_.size();
    notes_.resize(2 * size + 1);
    next_ = notes_.begin() + static_cast<std::ptrdiff_t>(size);
  }

  std::vector<Note> notes_;
  std::vector<Note>::iterator next_ = notes_.begin();
};

}  // namespace lbrsim::predictor
