// The legacy decoders: a predecoder that finds where instructions end, and then the decoders
// proper.
#pragma once

#include "models/core/config.hpp"
#include "models/core/ticks.hpp"

namespace lbrsim::core {

struct MicroOps;

// How some instructions pass one of the two stages. A stage's state is the number of places that
// are used in a cycle which it has begun; zero means that the next instruction begins a new one.
struct Passage {
  u8 state_after;
  u8 cycles;  // Those that it begins. In this order, the two as one word are ticks plus the state.
};

// By the state in which the instructions find each stage.
struct Passages {
  std::array<Passage, kMostDecoders> predecode;
  std::array<Passage, kMostDecoders> decode;

  unsigned most_cycles() const;
};

Passages passages_of(std::span<const MicroOps> run, const DecoderConfig& config);

// How long the micro-op cache takes to deliver them.
Ticks cached_delivery_of(std::span<const MicroOps> run, const Config& config);

// How many of the micro-op cache's places a block takes.
unsigned cached_size_of(std::span<const MicroOps> block, const UopCacheConfig& config);

}  // namespace lbrsim::core
