#pragma once

#include <vector>

#include "common/settings.hpp"

namespace lbrsim::core {

enum class Model { out_of_order, in_order, functional };

// The cores that configs/timing describes.
enum class Timing { haswell, skylake, icelake, sapphirerapids, zen4 };

enum class Unit : u8;

inline constexpr u64 kLineBytes = 64;
inline constexpr u64 kMaxWays = 64;

// Instructions that wait for the old value of the register that they overwrite.
enum FalseDependency : u8 { kOfPopcnt = 1, kOfLzcnt = 2 };

// What the simple decoders cannot take, though it is one micro-op.
enum DecoderLimit : u8 { kSharedOpcodes = 1, kFusibleLast = 2 };

inline constexpr unsigned kMostDecoders = 6;

struct DecoderConfig {
  unsigned bytes = 16;
  unsigned marks = 5;
  unsigned width = 4;
  unsigned uops = 5;
  unsigned prefix_stall = 3;
  unsigned microcode_switch = 2;
  u8 limits = kSharedOpcodes;
};

struct UopCacheConfig {
  unsigned size = 1536;
  unsigned window = 32;
  unsigned fill_after = 8;
  unsigned switch_cycles = 2;
};

struct TlbConfig {
  unsigned instruction = 128;
  unsigned data = 64;
  unsigned shared = 1536;
  unsigned shared_latency = 9;
  unsigned walk = 17;
};

struct DividerConfig {
  unsigned bits_per_cycle = 0;
  unsigned wide_dividend = 53;
  unsigned vector_bits = 128;
};

struct CacheConfig {
  unsigned kilobytes;
  unsigned ways;
  unsigned latency;  // From the request to the data, the nearer levels included.
};

// Instructions and events that drain the pipeline, and then take this many cycles.
struct SerialCosts {
  unsigned read_msr = 90;
  unsigned write_msr = 110;
  unsigned interrupt = 400;
  unsigned interrupt_return = 250;
  unsigned system_call = 45;
  unsigned control_register = 30;
  unsigned cpuid = 250;
  unsigned other = 24;
  unsigned string_start = 20;
};

// The defaults are Skylake's.
struct Config {
  Config();

  Model model = Model::out_of_order;
  Timing timing = Timing::skylake;
  unsigned frequency = 3000;

  unsigned fetch_width = 6;
  unsigned width = 4;
  unsigned retire_width = 4;
  unsigned taken_branch_cycles = 1;
  unsigned frontend_stages = 11;
  unsigned decode_stages = 8;
  unsigned schedule_stages = 4;

  unsigned first_btb = 128;
  unsigned second_btb_bubble = 1;
  DecoderConfig decoders;
  UopCacheConfig uop_cache;

  unsigned fetch_queue = 64;
  unsigned reorder_buffer = 224;
  unsigned scheduler = 97;
  unsigned load_queue = 72;
  unsigned store_queue = 56;

  bool fusion = true;
  bool unlamination = true;
  bool move_elimination = true;
  u8 false_dependencies = kOfPopcnt;
  double port_conflicts = 1;
  unsigned string_bytes_per_cycle = 32;

  double forwarding_latency = 4;
  unsigned failed_forwarding_latency = 15;
  unsigned vector_forwarding_latency = 1;
  unsigned complex_address_latency = 1;
  unsigned vector_load_latency = 1;
  DividerConfig divider;

  // For each row of kUnits or kTimings. Zero stands for what follows from another row.
  std::vector<u16> ports;
  std::vector<u8> latencies;
  std::vector<u8> uops;
  std::vector<u8> divider_cycles;
  SerialCosts costs;

  CacheConfig l1i{32, 8, 0};  // Its hit time is among the front-end stages.
  CacheConfig l1d{32, 8, 4};
  CacheConfig l2{256, 4, 12};
  CacheConfig l3{8192, 16, 44};
  unsigned memory_latency = 200;
  unsigned prefetch_lines = 2;
  unsigned instruction_prefetch_lines = 1;
  TlbConfig tlb;

  u16 ports_of(Unit unit) const;
  unsigned latency_of(std::size_t row) const;

  void declare(SettingVisitor& settings);
  void validate() const;
};

// How the run is cut up and where it ends.
struct RunControl {
  u64 quantum = 10'000'000;
  u64 max_instructions = 0;
  unsigned translate_after = 50;
  double timed_share = 1;
  u64 timed_window = 400'000;

  void declare(SettingVisitor& settings);
};

}  // namespace lbrsim::core
