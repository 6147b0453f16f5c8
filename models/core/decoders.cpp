#include "models/core/decoders.hpp"

#include "models/core/micro_ops.hpp"

namespace lbrsim::core {
namespace {

// The microcode sequencer delivers this many a cycle, and takes any instruction that has more.
constexpr unsigned kMicrocodeWidth = 4;
constexpr unsigned kUopsInLine = 6;

bool is_microcoded(const MicroOps& ops) { return ops.decoded > kMicrocodeWidth; }

unsigned microcode_cycles(const MicroOps& ops, const DecoderConfig& config) {
  return config.microcode_switch + (ops.decoded + kMicrocodeWidth - 1) / kMicrocodeWidth;
}

class Stage {
 public:
  Stage(unsigned width, unsigned used) : width_(width), used_(used) {}

  bool is_at_last_place() const { return used_ + 1 == width_; }
  void end_cycle() { used_ = 0; }
  void stall(unsigned cycles) { cycles_ += cycles; }

  void take(unsigned places = 1) {
    if (used_ == 0) ++cycles_;
    used_ = used_ + places < width_ ? used_ + places : 0;
  }

  Passage passage() const { return {static_cast<u8>(used_), static_cast<u8>(cycles_)}; }

 private:
  unsigned width_;
  unsigned used_;
  unsigned cycles_ = 0;
};

// An instruction is marked in the piece where it ends. If its opcode is in the piece before, it
// takes a place there too.
void predecode(const Encoding& instruction, const DecoderConfig& config, Stage& stage) {
  const auto left_in_piece = config.bytes - static_cast<u32>(instruction.address) % config.bytes;
  if (left_in_piece == config.bytes) stage.end_cycle();
  if (instruction.length > left_in_piece) {
    if (instruction.opcode_offset < left_in_piece) stage.take();
    stage.end_cycle();
  }
  stage.take();
  if (instruction.has_length_changing_prefix) stage.stall(config.prefix_stall);
}

void decode(const MicroOps& ops, const DecoderConfig& config, Stage& stage) {
  const bool needs_first =
      ops.decoded > 1 || (ops.has_shared_opcode && (config.limits & kSharedOpcodes) != 0);
  const bool refused_by_last = ops.has_fusible_opcode && (config.limits & kFusibleLast) != 0;
  if (needs_first || (refused_by_last && stage.is_at_last_place())) stage.end_cycle();
  if (is_microcoded(ops)) return stage.stall(microcode_cycles(ops, config));
  const unsigned simple_ones_after = std::min(config.width - 1, config.uops - ops.decoded);
  stage.take(ops.decoded > 1 ? config.width - simple_ones_after : 1);
  if (ops.is_branch) stage.end_cycle();
}

}  // namespace

unsigned Passages::most_cycles() const {
  return std::ranges::max(predecode, {}, &Passage::cycles).cycles +
         std::ranges::max(decode, {}, &Passage::cycles).cycles;
}

Passages passages_of(std::span<const MicroOps> run, const DecoderConfig& config) {
  Passages passages{};
  for (unsigned state = 0; state < config.marks; ++state) {
    Stage stage(config.marks, state);
    for (const MicroOps& ops : run) {
      for (const Encoding& instruction : ops.encodings) {
        if (instruction.length != 0) predecode(instruction, config, stage);
      }
    }
    passages.predecode[state] = stage.passage();
  }
  for (unsigned state = 0; state < config.width; ++state) {
    Stage stage(config.width, state);
    for (const MicroOps& ops : run) {
      if (ops.decoded != 0) decode(ops, config, stage);
    }
    passages.decode[state] = stage.passage();
  }
  return passages;
}

Ticks cached_delivery_of(std::span<const MicroOps> run, const Config& config) {
  unsigned uops = 0;
  unsigned cycles = 0;
  for (const MicroOps& ops : run) {
    if (is_microcoded(ops)) {
      cycles += microcode_cycles(ops, config.decoders);
    } else {
      uops += ops.decoded;
    }
  }
  return ticks_of(cycles) + ticks_for(uops, config.fetch_width);
}

// A line ends early at the end of a window and at an unconditional branch, on average half empty.
unsigned cached_size_of(std::span<const MicroOps> block, const UopCacheConfig& config) {
  unsigned places = 0;
  for (const MicroOps& ops : block) {
    places += std::min<unsigned>(ops.decoded, kUopsInLine);
    const auto& [first, second] = ops.encodings;
    const bool ends_window =
        first.address % config.window + first.length + second.length >= config.window;
    const bool jumps =
        ops.is_branch && !ops.may_fuse && (ops.sources & (bit(kCarryFlag) | bit(kOtherFlags))) == 0;
    if (ends_window || jumps) places += kUopsInLine / 2;
  }
  return places;
}

}  // namespace lbrsim::core
