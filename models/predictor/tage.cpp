#include "models/predictor/tage.hpp"

#include <bit>
#include <cmath>

namespace lbrsim::predictor {
namespace {

constexpr unsigned kTagBits = 12;

// An entry is a word with the tag in its top bits, of which an unused one has more set. Its low
// five bits are its state: a counter from 0 to 7, whose top bit is set for "taken", and then its
// usefulness from 0 to 3. Above those is the number of its table.
constexpr u32 kTagField = 0xFFFF'0000;
constexpr u32 kTagMask = ~u32{0} << (32 - kTagBits);
constexpr unsigned kStateBits = 5;
constexpr u32 kStateField = low_bits(kStateBits);
constexpr unsigned kUsefulness = 4;
constexpr unsigned kWeaklyNotTaken = 3 * kUsefulness;
constexpr unsigned kWeaklyTaken = 4 * kUsefulness;
constexpr u32 kNewStates = bit(kWeaklyNotTaken) | bit(kWeaklyTaken);

unsigned table_of(u32 entry) { return (entry & ~kTagField) >> kStateBits; }

// Eight plain loads beat the gather instruction on most hosts.
[[gnu::always_inline]] inline Lanes gather(const u32* table, const u32* hashes, u32 shift) {
  const auto four = [&](unsigned lane) {
    const auto at = [&](unsigned next) {
      return static_cast<int>(table[hashes[lane + next] >> shift]);
    };
    const __m128i two = _mm_insert_epi32(_mm_cvtsi32_si128(at(0)), at(1), 1);
    return _mm_insert_epi32(_mm_insert_epi32(two, at(2), 2), at(3), 3);
  };
  return reinterpret_cast<Lanes>(_mm256_set_m128i(four(4), four(0)));
}

// By the top bit of each lane. GCC's intrinsic would first compare that with 0.
Lanes choose(__m256i condition, Lanes if_set, Lanes otherwise) {
  Lanes chosen;
  asm("vblendvps %3, %2, %1, %0" : "=x"(chosen) : "x"(otherwise), "x"(if_set), "x"(condition));
  return chosen;
}

}  // namespace

Tage::Tage(const Config& config, Journal& journal)
    : journal_(journal),
      history_(config.tage_history, journal),
      entries_(bit(config.counter_bits) + ((kTables - 1) << config.tage_table_bits)) {
  u32* next = entries_.data();
  for (unsigned table = 0; table < kTables; ++table) {
    const unsigned bits = table == 0 ? config.counter_bits : config.tage_table_bits;
    index_shifts_[table] = 32 - bits;
    tables_[table] = next;
    next = std::fill_n(next, bit(bits), kTagField | table << kStateBits | kWeaklyNotTaken);
  }
  constexpr double kShortest = 4;
  for (unsigned table = 1; table < kTables; ++table) {
    lengths_[table] = HistoryHashes::Length(std::lround(
        kShortest * std::pow(config.tage_history / kShortest, (table - 1) / (kTables - 2.0))));
  }
  for (unsigned index = 0; index < next_states_.size(); ++index) {
    const bool taken = (index & 1) != 0;
    const bool contested = (index & 2) != 0;
    const unsigned state = index >> 2;
    // Only a disagreement with the runner-up shows whether an entry is worth its place.
    const int merit = !contested ? 0 : (state >= kWeaklyTaken) == taken ? 1 : -1;
    const unsigned counter =
        std::clamp(static_cast<int>(state / kUsefulness) + (taken ? 1 : -1), 0, 7);
    const unsigned usefulness = std::clamp(static_cast<int>(state % kUsefulness) + merit, 0, 3);
    next_states_[index] = counter * kUsefulness + usefulness;
  }
}

[[gnu::always_inline]] inline u32& Tage::entry(unsigned table, unsigned lane) {
  return tables_[table][hashes_[table][lane] >> index_shifts_[table]];
}

[[gnu::always_inline]] inline u32 Tage::tag(unsigned table, unsigned lane) const {
  return hashes_[table][lane] << (32 - index_shifts_[1]) & kTagMask;
}

[[gnu::always_inline]] inline void Tage::change(unsigned table, unsigned lane, u32 value) {
  unsigned sharers = 0;
#pragma GCC unroll kRow
  for (unsigned first = 0; first < kRow; first += kLanes) {
    const Lanes differences = load_lanes(&hashes_[table][first]) ^ hashes_[table][lane];
    sharers |= lanes_where(differences >> index_shifts_[table] == 0) << first;
  }
  u32& changed = entry(table, lane);
  stale_lanes_ |= sharers & -unsigned{changed != value};
  journal_.keep(changed) = value;
}

[[gnu::always_inline]] inline void Tage::hash(HistoryHashes::Branch first, Lanes seeds, Lanes keys,
                                              unsigned lane) {
  store_lanes(&hashes_[0][lane], keys << index_shifts_[0]);
  const Lanes whole = first.sums() + seeds;
#pragma GCC unroll kTables
  for (unsigned table = 1; table < kTables; ++table) {
    store_lanes(&hashes_[table][lane], whole - first.older_parts(lengths_[table]));
  }
}

// Returns the lanes that have anything to learn.
[[gnu::noinline]] unsigned Tage::look_up_eight(Lanes keys, unsigned lane) {
  const u32 shift = index_shifts_[1];
  const Lanes tag_shift = Lanes{} + (32 - shift);
  Lanes provider = gather(tables_[0], &hashes_[0][lane], index_shifts_[0]), runner_up = provider;
#pragma GCC unroll kTables
  for (unsigned table = 1; table < kTables; ++table) {
    const Lanes found = gather(tables_[table], &hashes_[table][lane], shift);
    const Lanes tags = load_lanes(&hashes_[table][lane]) << tag_shift & kTagMask;
    const __m256i hit =
        _mm256_cmpeq_epi16(reinterpret_cast<__m256i>(found), reinterpret_cast<__m256i>(tags));
    runner_up = choose(hit, provider, runner_up);
    provider = choose(hit, found, provider);
  }
  store_lanes(&providers_[lane], provider);
  store_lanes(&runners_up_[lane], runner_up);

  // With the states in the top bits.
  constexpr u32 kCounter = ~u32{0} << 29, kSettled = ~u32{0} << (32 - kStateBits);
  const Lanes state = provider << (32 - kStateBits);
  const auto everywhere = [](Lanes top) {
    return reinterpret_cast<Lanes>(_mm256_srai_epi32(reinterpret_cast<__m256i>(top), 31));
  };
  const Lanes contested = everywhere(state ^ runner_up << (32 - kStateBits));
  const Lanes as_if_taken = state ^ (~everywhere(keys) & kCounter);
  return lanes_where((as_if_taken | ~(contested | kCounter)) < kSettled);
}

[[gnu::noinline]] Tage::Hits Tage::look_up(unsigned lane) {
  unsigned hits = 1;
#pragma GCC unroll kTables
  for (unsigned table = 1; table < kTables; ++table) {
    hits |= unsigned{(entry(table, lane) & kTagField) == tag(table, lane)} << table;
  }
  const auto longest = [](unsigned tables) { return std::bit_width(tables) - 1; };
  const unsigned provider = longest(hits);
  return {entry(provider, lane), entry(longest((hits ^ 1U << provider) | 1), lane)};
}

// Returns whether the prediction was right.
[[gnu::always_inline]] inline bool Tage::learn(unsigned lane, Hits hits, bool taken) {
  const unsigned provider = table_of(hits.provider), state = hits.provider & kStateField;
  const bool contested = ((hits.provider ^ hits.runner_up) & kWeaklyTaken) != 0;
  change(provider, lane, hits.provider - state + next_states_[state << 2 | contested << 1 | taken]);
  bool is_right = (state >= kWeaklyTaken) == taken;
  if ((contested & kNewStates >> state) != 0) [[unlikely]] {
    const bool overruled = trust_in_new_entries_ < 0;
    trust_in_new_entries_ = std::clamp(trust_in_new_entries_ + 2 * is_right - 1, -8, 7);
    is_right = is_right != overruled;
  }
  if (!is_right) allocate(lane, taken, provider);
  return is_right;
}

// Takes an entry with a longer history than the one that failed. Useful ones are passed over but
// lose some of their standing, so that no entry stays for ever.
[[gnu::noinline]] void Tage::allocate(unsigned lane, bool taken, unsigned provider) {
  unsigned table = provider + 1;
  // Skipping a table now and then keeps two branches from evicting each other in turn.
  const bool skip = (++allocations_ * Conditionals::kMixer) >> 62 == 0;
  table += skip & (table < kTables - 1);
  for (; table < kTables; ++table) {
    const u32 candidate = entry(table, lane);
    if (candidate % kUsefulness == 0) {
      const u32 state = taken ? kWeaklyTaken : kWeaklyNotTaken;
      return change(table, lane, tag(table, lane) | table << kStateBits | state);
    }
    change(table, lane, candidate - 1);
  }
}

bool Tage::predict_and_learn(u64 address, bool taken) {
  const HistoryHashes::Branch branch = history_.follow(taken);
  hashes_[0][0] = static_cast<u32>(address) << index_shifts_[0];
#pragma GCC unroll kTables
  for (unsigned table = 1; table < kTables; ++table) {
    hashes_[table][0] = branch.hash(lengths_[table]) + Conditionals::seed_of(address);
  }
  return learn(0, look_up(0), taken) == taken;
}

// Most entries are right and have nothing left to learn, which is found for a row of branches at
// once. The rest go singly, and so do those that look at what one of them has changed.
void Tage::predict_each(Conditionals branches, std::vector<u32>& wrong) {
  journal_.keep(trust_in_new_entries_);
  journal_.keep(allocations_);
  const HistoryHashes::Branch first = history_.follow(branches);
  for (u64 place = 0; place < branches.count; place += kRow) {
    const auto keys = [&](unsigned lane) { return load_lanes(branches.keys + place + lane); };
#pragma GCC unroll kRow
    for (unsigned lane = 0; lane < kRow; lane += kLanes) {
      hash(first + place + lane, load_lanes(branches.seeds + place + lane), keys(lane), lane);
    }
    unsigned to_come = low_bits(std::min<u64>(branches.count - place, kRow)), unsettled = 0;
#pragma GCC unroll kRow
    for (unsigned lane = 0; lane < kRow; lane += kLanes) {
      if (to_come >> lane != 0) unsettled |= look_up_eight(keys(lane), lane) << lane;
    }
    for (stale_lanes_ = 0; ((unsettled | stale_lanes_) & to_come) != 0;) {
      const unsigned lane = std::countr_zero((unsettled | stale_lanes_) & to_come);
      to_come &= ~1U << lane;
      const Hits hits = (stale_lanes_ >> lane & 1) != 0 ? look_up(lane)
                                                        : Hits{providers_[lane], runners_up_[lane]};
      const auto branch = static_cast<u32>(place + lane);
      if (!learn(lane, hits, branches.is_taken(branch))) wrong.push_back(branch);
    }
  }
}

}  // namespace lbrsim::predictor
