// Runs hot code as host code. Its unit is a straight line of blocks within one page, which is
// entered at its start and left by a taken branch or at its end. So it reports a leg for each unit
// that it runs, and nothing for the branches in between.
#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <unordered_map>

#include "common/legs.hpp"
#include "isa/cpu.hpp"
#include "isa/translator/links.hpp"
#include "isa/translator/use_trail.hpp"

namespace lbrsim::isa::translator {

class CodeCache;
struct Anchoring;
struct Exit;
struct Step;
struct Unit;

struct Options {
  u32 threshold = 1;  // The arrivals at a block that make it worth translating, or 0 for never.
  bool keeps_stack_pointers = false;
  bool marks_footprint = false;
  // Set for code that will be timed, which keeps its memory uses and can be rewound. An interpreted
  // instruction cannot be undone, so it runs only if this admits its unit after the run's legs.
  std::function<bool(std::span<const LegId>, const Unit&)> admits;
};

struct Unit {
  u32 number = 0;
  bool user = false;
  bool is_open = false;  // Whether its entrance leads to it.
  bool is_removed = false;
  bool uses_x87 = false;
  u32 instructions = 0;
  std::vector<Block*> blocks;
  std::vector<BranchSite> sites;
  std::vector<UseWords> uses;  // For each instruction, if it is timed.
  Entrance code{};
  Entrance* entrance = nullptr;
  std::vector<Shortcut> shortcuts;  // To it.

  // For writing it again, with anchors, once it has proved to be worth that.
  u32 first_leg = 0;
  u32 sightings = 0;
  std::array<LegId, 8> sighted{};
  std::vector<const u8*> checks;
};

// What a run did. It is good until the translator is called again.
struct Progress {
  std::span<const LegId> legs;
  u64 instructions = 0;  // These three are of the whole legs.
  u64 branches = 0;
  u64 taken_branches = 0;
  u64 room_used = 0;  // By a timed run. A unit takes its whole length, though most are left early.
  const u64* stack_pointers = nullptr;  // One after each branch.

  // Set if it stopped within a unit, of which it then ran this many more instructions. If the last
  // of those is a branch, the Cpu says where it went.
  const Unit* stopped_in = nullptr;
  unsigned completed = 0;
  const MemoryUse* uses = nullptr;  // Of those, if they are still to be timed.
  std::optional<Fault> fault;       // Of the next instruction.

  bool needs_rewinding = false;  // A unit that had begun was not admitted.
};

class Translator final : private BlockWatcher {
 public:
  Translator(Cpu& cpu, Options options);
  ~Translator() override;

  // The unit that starts with this block, which must be the one at rip, or null if the interpreter
  // should run it. Only an arrival by a jump, and not by falling through, can make it hot.
  [[gnu::always_inline]] Unit* unit_at(Block& block, bool by_jump) {
    if (block.number >= places_.size()) [[unlikely]] {
      places_.resize(2 * block.number);
    }
    Place& place = places_[block.number];
    if (place.wait > 0 && (place.wait -= by_jump) > 0) return nullptr;
    return place.unit != nullptr ? place.unit : translate(block);
  }

  // Runs that unit and those that follow, for fewer instructions than there is room for. May run
  // nothing.
  const Progress& run(Unit& unit, u64 room);
  // Must follow each timed run. Cuts it down to its first legs and some instructions of the next,
  // which must leave all that was admitted.
  void keep(std::size_t legs, unsigned instructions);
  // Where a timed run begins to push its uses.
  const u64* top_of_uses() const;

  std::span<const Leg> legs() const { return legs_; }
  u64 edition() const { return edition_; }  // Changes when their numbers are given out anew.
  const Unit& unit_of(LegId leg) const { return *unit_of_leg_[leg.number()]; }

  // Leaves the block at this address to the interpreter from now on.
  void avoid(u64 address);

 private:
  using PageKey = std::tuple<u64, u64>;  // The page and its frame.

  // What is known of a block.
  struct Place {
    Unit* unit = nullptr;
    u32 wait = 0;  // Arrivals until it is next tried.
    bool is_counted = false;
    bool is_in_a_unit = false;
  };

  // The last point to which a timed run can go back.
  struct Checkpoint {
    Registers regs;
    const u8* code;
    std::size_t units_begun;
    bool has_x87;  // These are as in State.
    u64* trace;
    u64* stack_pointers;
    decltype(State::anchors) anchors;
  };

  // units.cpp: making and removing units.
  Unit* translate(Block& first);
  bool gather(Block& first, Unit& unit, std::vector<Step>& steps);
  void add_direct_legs(Unit& unit, std::span<const Step> steps);
  void write(Unit& unit, std::span<const Step> steps, std::span<const Anchoring> anchorings);
  Exit exit_of(u32 leg);
  std::vector<Exit> usual_indirect_exits(const Unit& unit);
  void improve(Unit& unit);
  void regrow_units_before(const Block& block);
  u32 add_leg(Unit& unit, u64 to, unsigned instructions, BranchKind taken);
  void add_edge(Unit& unit);
  Entrance& entrance_at(u64 address);
  std::vector<Unit*>& neighbours_of(const Block& block);
  void open(Unit& unit);
  void close_all();
  void remove(Unit& unit);
  bool is_full() const;
  void clear();
  void block_removed(const Block& block) override;

  // running.cpp.
  bool is_timed() const { return options_.admits != nullptr; }
  static bool interpret(void* translator, u32 step, const u8* way_back) noexcept;
  bool run_step(const Unit& unit, unsigned index);
  void run_untimed(const Unit& first, u64 room);
  void run_timed(u64 instructions);
  void set_checkpoint(const u8* code, std::size_t units_begun);
  void rewind(std::size_t legs, unsigned instructions);
  void interpret_start_of(const Unit& unit, unsigned instructions);
  bool lend_state(bool with_x87);
  void take_state_back();
  void sum_up(std::size_t count, auto words_from);
  void sum_up_timed(std::size_t legs);
  std::size_t timed_units_begun() const;
  void find_hottest_units();

  Cpu& cpu_;
  const Options options_;
  std::unique_ptr<CodeCache> code_;  // Made when the first block gets hot.
  std::vector<Place> places_;        // By block number.
  std::deque<Unit> units_;           // By number, from 1.
  std::map<PageKey, std::vector<Unit*>> by_page_;
  std::array<std::unordered_map<u64, Entrance*>, 2> entrances_;  // The kernel's, then the user's.
  std::vector<Unit*> open_;
  u64 tlb_flushes_ = 0;  // When those were opened.
  u64 avoided_ = kNever;

  u64 edition_ = 0;
  // By a leg's number.
  std::vector<Leg> legs_;
  std::vector<Unit*> unit_of_leg_;

  Progress progress_;
  Checkpoint checkpoint_{};
  std::vector<MemoryUse> last_uses_;
  std::unique_ptr<LegId[]> trace_;
  std::unique_ptr<u64[]> stack_pointers_;
  u64 next_sighting_ = 0;  // In legs from the start of the next run.
  u32 host_mxcsr_ = 0;
  std::exception_ptr failure_;
};

}  // namespace lbrsim::isa::translator
