#pragma once

#include <stdint.h>

static uint64_t state;

// 31 random bits.
static inline uint64_t next(void) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return state >> 33;
}
