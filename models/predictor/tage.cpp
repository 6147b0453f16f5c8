#include "models/predictor/tage.hpp"

#include <bit>
#include <cmath>

namespace lbrsim::predictor {
namespace {

constexpr unsigned kTagBits = 12;

// An entry is a word with the tag in its top bits, of which an unused one has more set. Its low
// five bits are its state: a counter from 0 to 7, whose top bit is set for "taken", and then its
// usefulness from 0 to 3.
constexpr u32 kTagField = 0xFFFF'0000;
constexpr u32 kTagMask = ~u32{0} << (32 - kTagBits);
constexpr unsigned kStateBits = 5;
constexpr u32 kStateField = low_bits(kStateBits);
constexpr unsigned kUsefulness = 4;
constexpr unsigned kWeaklyNotTaken = 3 * kUsefulness;
constexpr unsigned kWeaklyTaken = 4 * kUsefulness;
constexpr u32 kNewStates = bit(kWeaklyNotTaken) | bit(kWeaklyTaken);

unsigned longest(unsigned tables) { return std::bit_width(tables) - 1; }

// Eight plain loads beat the gather instruction on most hosts.
[[gnu::always_inline]] inline Lanes gather(const u32* entries, const u32* slots) {
  const auto four = [&](unsigned lane) {
    const auto at = [&](unsigned next) { return static_cast<int>(entries[slots[lane + next]]); };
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
      entries_(bit(config.counter_bits) + ((kTables - 1) << config.tage_table_bits),
               kWeaklyNotTaken | kTagField),
      base_mask_(low_bits(config.counter_bits)),
      index_shift_(32 - config.tage_table_bits) {
  constexpr double kShortest = 4;
  for (unsigned table = 1; table < kTables; ++table) {
    lengths_[table] = HistoryHashes::Length(std::lround(
        kShortest * std::pow(config.tage_history / kShortest, (table - 1) / (kTables - 2.0))));
    table_starts_[table] += (1U << config.counter_bits) + ((table - 1) << config.tage_table_bits);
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

bool Tage::predict_and_learn(u64 address, bool taken) {
  const HistoryHashes::Branch branch = history_.follow(taken);
  slots_[0][0] = address & base_mask_;
#pragma GCC unroll kTables
  for (unsigned table = 1; table < kTables; ++table) {
    const u32 mixed = branch.hash(lengths_[table]) + Conditionals::seed_of(address);
    slots_[table][0] = (mixed >> index_shift_) + table_starts_[table][0];
    tags_[table][0] = mixed << (32 - index_shift_) & kTagMask;
  }
  return learn(0, taken) == taken;
}

// Most entries are right and have nothing left to learn, which is found for eight branches at once.
// The rest go singly, and so do those that look at what one of them has changed.
void Tage::predict_each(const Conditionals& branches, std::vector<u32>& wrong) {
  journal_.keep(trust_in_new_entries_);
  journal_.keep(allocations_);
  const HistoryHashes::Branch first = history_.follow(branches);
  for (u64 place = 0; place < branches.count; place += kRow) {
    const u64 count = std::min<u64>(branches.count - place, kRow);
    const auto keys = [&](unsigned lane) { return load_lanes(branches.keys + place + lane); };
    for (unsigned lane = 0; lane < count; lane += kLanes) {
      search(first + place + lane, load_lanes(branches.seeds + place + lane), keys(lane), lane);
    }
    changed_lanes_ = 0;
    for (unsigned lane = 0; lane < count; lane += kLanes) {
      changed_lanes_ |= u64{unsettled_lanes(keys(lane), lane)} << lane;
    }
    for (u64 to_come = low_bits(count); (changed_lanes_ & to_come) != 0;) {
      const unsigned lane = std::countr_zero(changed_lanes_ & to_come);
      to_come &= ~low_bits(lane + 1);
      const auto branch = static_cast<u32>(place + lane);
      if (!learn(lane, branches.is_taken(branch))) wrong.push_back(branch);
    }
  }
}

[[gnu::always_inline]] inline void Tage::search(HistoryHashes::Branch first, Lanes seeds,
                                                Lanes keys, unsigned lane) {
  const Lanes index_shift = Lanes{} + index_shift_, tag_shift = 32 - index_shift;
  store_lanes(&slots_[0][lane], keys & base_mask_);
#pragma GCC unroll kTables
  for (unsigned table = 1; table < kTables; ++table) {
    const Lanes mixed = first.hashes(lengths_[table]) + seeds;
    store_lanes(&slots_[table][lane], (mixed >> index_shift) + table_starts_[table]);
    store_lanes(&tags_[table][lane], mixed << tag_shift & kTagMask);
  }
}

[[gnu::noinline]] unsigned Tage::unsettled_lanes(Lanes keys, unsigned lane) const {
  const u32* const entries = entries_.data();
  Lanes provider = gather(entries, &slots_[0][lane]), runner_up = provider;
#pragma GCC unroll kTables
  for (unsigned table = 1; table < kTables; ++table) {
    const Lanes found = gather(entries, &slots_[table][lane]);
    const __m256i hit =
        _mm256_cmpeq_epi16(reinterpret_cast<__m256i>(found),
                           reinterpret_cast<__m256i>(load_lanes(&tags_[table][lane])));
    runner_up = choose(hit, provider, runner_up);
    provider = choose(hit, found, provider);
  }
  constexpr u32 kCounterField = kStateField - (kUsefulness - 1);
  const Lanes uncontested = ((provider ^ runner_up) & kWeaklyTaken) == 0;
  const Lanes as_if_taken = provider ^ (keys < Conditionals::kTaken ? kCounterField : 0);
  return lanes_where((~(as_if_taken | (uncontested & ~kCounterField)) & kStateField) != 0);
}

[[gnu::always_inline]] inline void Tage::change(unsigned table, unsigned lane, u32 entry) {
  const u32 slot = slots_[table][lane];
  u64 lanes = 0;
#pragma GCC unroll kRow
  for (unsigned first = 0; first < kRow; first += kLanes) {
    lanes |= u64{lanes_where(load_lanes(&slots_[table][first]) == slot)} << first;
  }
  changed_lanes_ |= lanes & -u64{entries_[slot] != entry};
  journal_.keep(entries_[slot]) = entry;
}

// Returns whether the prediction was right.
bool Tage::learn(unsigned lane, bool taken) {
  const auto entry = [&](unsigned table) { return entries_[slots_[table][lane]]; };
  unsigned hits = 0;
#pragma GCC unroll kTables
  for (unsigned table = kTables - 1; table > 0; --table) {
    hits = 2 * (hits + ((entry(table) & kTagField) == tags_[table][lane] ? 1 : 0));
  }
  const unsigned provider = longest(hits | 1);
  const bool contested =
      ((entry(provider) ^ entry(longest((hits ^ 1U << provider) | 1))) & kWeaklyTaken) != 0;

  const u32 provided = entry(provider);
  const unsigned state = provided & kStateField;
  bool is_right = (state >= kWeaklyTaken) == taken;
  change(provider, lane,
         (provided & kTagField) | next_states_[state << 2 | contested << 1 | taken]);
  const bool is_doubtful = (contested & kNewStates >> state) != 0;
  const bool overruled = is_doubtful & (trust_in_new_entries_ < 0);
  trust_in_new_entries_ =
      std::clamp(trust_in_new_entries_ + is_doubtful * (2 * is_right - 1), -8, 7);
  is_right = is_right != overruled;
  if (!is_right) allocate(lane, taken, provider);
  return is_right;
}

// Takes an entry with a longer history than the one that failed. Useful ones are passed over but
// lose some of their standing, so that no entry stays for ever.
void Tage::allocate(unsigned lane, bool taken, unsigned provider) {
  unsigned table = provider + 1;
  // Skipping a table now and then keeps two branches from evicting each other in turn.
  const bool skip = (++allocations_ * Conditionals::kMixer) >> 62 == 0;
  table += skip & (table < kTables - 1);
  for (; table < kTables; ++table) {
    const u32 candidate = entries_[slots_[table][lane]];
    if (candidate % kUsefulness == 0) {
      return change(table, lane, (taken ? kWeaklyTaken : kWeaklyNotTaken) | tags_[table][lane]);
    }
    change(table, lane, candidate - 1);
  }
}

}  // namespace lbrsim::predictor
