// Making units, and keeping them true to the guest's code and page tables.
#include <algorithm>

#include "isa/translator/code_cache.hpp"
#include "isa/translator/translator.hpp"

namespace lbrsim::isa::translator {
namespace {

static_assert(TraceWord::kMostInstructions < bit(StepId::kIndexBits));
constexpr u32 kNoMoreTries = ~u32{0};

bool can_fall_through(const Block& block) {
  return block.branch == BranchKind::none || block.branch == BranchKind::conditional;
}

bool is_in_one_page(const Block& block) { return block.next_frame == kNever; }

// In the same page, if it has been decoded.
Block* next_block(const Block& block, BlockCache& blocks) {
  const u64 physical = block.physical + (block.end - block.address);
  Block* guess = block.successor[0];
  const bool holds =
      guess->stamp != 0 && guess->address == block.end && guess->physical == physical;
  return holds ? guess : blocks.find(block.end, physical);
}

}  // namespace

Translator::Translator(Cpu& cpu, Options options)
    : cpu_(cpu), options_(std::move(options)), units_(1), edition_(is_timed() ? 1 : 0) {
  cpu_.blocks().watch(*this);
}

Translator::~Translator() { cpu_.blocks().unwatch(*this); }

void Translator::avoid(u64 address) {
  avoided_ = address;
  if (code_ != nullptr) clear();
}

Unit* Translator::translate(Block& first) {
  if (Place& place = places_[first.number]; !place.is_counted || options_.threshold == 0) {
    place.is_counted = true;
    place.wait = options_.threshold == 0 ? kNoMoreTries : options_.threshold - 1;
    if (place.wait > 0) return nullptr;
  }
  if (code_ == nullptr) {
    const Notes notes{is_timed(), options_.keeps_stack_pointers, options_.marks_footprint};
    code_ = std::make_unique<CodeCache>(cpu_, notes, interpret);
  }
  if (is_full()) clear();

  static thread_local std::vector<Step> steps;
  Unit unit{.number = static_cast<u32>(units_.size()), .user = cpu_.in_user_mode()};
  if (!gather(first, unit, steps)) {
    places_[first.number].wait = kNoMoreTries;
    return nullptr;
  }
  regrow_units_before(first);
  plan_flags(steps);
  unit.uses_x87 = std::ranges::any_of(steps, &Step::uses_x87);
  if (is_timed()) unit.uses = lay_out_uses(steps);
  Unit& made = units_.emplace_back(std::move(unit));
  add_direct_legs(made, steps);
  made.entrance = &entrance_at(first.address);
  made.checks.resize(steps.size());
  write(made, steps, {});
  neighbours_of(first).push_back(&made);
  for (const Block* block : made.blocks) {
    if (block->number >= places_.size()) places_.resize(2 * block->number);
    places_[block->number].is_in_a_unit = true;
  }
  return places_[first.number].unit = &made;
}

// Takes the blocks that have run before, so that no time goes to code that never does.
bool Translator::gather(Block& first, Unit& unit, std::vector<Step>& steps) {
  steps.clear();
  for (Block* block = &first; block != nullptr && block->address != avoided_;) {
    const bool fits = steps.size() + block->size <= TraceWord::kMostInstructions &&
                      unit.sites.size() < TraceWord::kMostBranches && is_in_one_page(*block);
    if (block != &first && !fits) break;
    if (!plan_block(*block, cpu_.config().level, is_timed(), steps)) break;
    unit.blocks.push_back(block);
    unit.instructions = static_cast<u32>(steps.size());
    if (block->branch != BranchKind::none) {
      unit.sites.push_back({block->end - block->last_length, static_cast<u16>(steps.size()),
                            block->last_length, block->branch});
    }
    if (!can_fall_through(*block) || page_start(block->end) != page_start(first.address)) break;
    block = next_block(*block, cpu_.blocks());
  }
  return !steps.empty();
}

void Translator::add_direct_legs(Unit& unit, std::span<const Step> steps) {
  unit.first_leg = static_cast<u32>(legs_.size());
  for (const BranchSite& site : unit.sites) {
    if (is_indirect(site.kind)) continue;
    add_leg(unit, steps[site.instructions - 1].operand.constant, site.instructions, site.kind);
  }
  const Block& last = *unit.blocks.back();
  if (can_fall_through(last)) add_leg(unit, last.end, unit.instructions, BranchKind::none);
}

void Translator::write(Unit& unit, std::span<const Step> steps,
                       std::span<const Anchoring> anchorings) {
  std::vector<Exit> exits;
  for (u32 number = unit.first_leg; number < legs_.size() && unit_of_leg_[number] == &unit;
       ++number) {
    if (is_indirect(legs_[number].taken)) break;
    exits.push_back(exit_of(number));
  }
  unit.code = code_->write({unit.number, unit.blocks, steps, exits, usual_indirect_exits(unit),
                            unit.checks, anchorings});
}

Exit Translator::exit_of(u32 leg) {
  const u64 to = legs_[leg].to;
  Exit exit{TraceWord::of(leg, legs_[leg]), &entrance_at(to), to};
  const Unit& from = *unit_of_leg_[leg];
  if (from.sightings == 0 || page_start(to) != page_start(from.blocks.front()->address)) {
    return exit;
  }
  for (Unit* other : neighbours_of(*from.blocks.front())) {
    if (other->entrance != exit.entrance || !is_in_one_page(*other->blocks.front())) continue;
    exit.code = &other->code;
    exit.shortcuts = &other->shortcuts;
  }
  return exit;
}

// Those that were sighted more than once, the commonest first.
std::vector<Exit> Translator::usual_indirect_exits(const Unit& unit) {
  const auto sighted = std::span(unit.sighted).first(unit.sightings);
  std::vector<Exit> exits;
  for (auto times = std::ssize(sighted); times > 1; --times) {
    for (auto id = sighted.begin(); id != sighted.end(); ++id) {
      if (is_indirect(id->taken()) &&
          std::ranges::count(sighted, id->bits, &LegId::bits) == times &&
          std::ranges::find(sighted, id->bits, &LegId::bits) == id) {
        exits.push_back(exit_of(id->number()));
      }
    }
  }
  return exits;
}

// It has just run, so the CPU is in its ring.
void Translator::improve(Unit& unit) {
  if (unit.is_removed || code_->is_full()) return;
  std::vector<Step> steps;
  for (const Block* block : unit.blocks) plan_block(*block, cpu_.config().level, is_timed(), steps);
  plan_flags(steps);
  u32 arrivals = unit.sightings;
  for (std::size_t site = 0; site < unit.sites.size(); ++site) {
    const auto taken = static_cast<u32>(std::ranges::count_if(unit.sighted, [&](LegId id) {
      return id.taken() != BranchKind::none && legs_[id.number()].branches == site + 1;
    }));
    steps[unit.sites[site].instructions - 1].is_seldom_taken = 2 * taken <= arrivals;
    arrivals -= taken;
  }
  const bool is_entered = *unit.entrance == unit.code;
  write(unit, steps, plan_anchors(steps));
  if (is_entered) *unit.entrance = unit.code;
  for (const Shortcut& shortcut : unit.shortcuts) shortcut.lead_to(unit.code[shortcut.flags]);
  unit.checks = {};
}

// A unit that ends where this block starts may have done so only because it had not run yet.
void Translator::regrow_units_before(const Block& block) {
  if (places_[block.number].is_in_a_unit) return;
  for (Unit* unit : std::vector(neighbours_of(block))) {
    const Block& last = *unit->blocks.back();
    if (last.end == block.address && can_fall_through(last)) remove(*unit);
  }
}

// Returns its trace word.
u32 Translator::add_leg(Unit& unit, u64 to, unsigned instructions, BranchKind taken) {
  const auto branches = static_cast<u8>(std::ranges::count_if(
      unit.sites, [&](const BranchSite& site) { return site.instructions <= instructions; }));
  legs_.push_back({unit.sites.data(), to, static_cast<u16>(instructions), branches, taken});
  unit_of_leg_.push_back(&unit);
  return TraceWord::of(static_cast<u32>(legs_.size() - 1), legs_.back());
}

// For the indirect branch that has just ended the unit.
void Translator::add_edge(Unit& unit) {
  const u64 target = cpu_.regs.rip;
  if (is_full() || code_->edges().contains(unit.number, target)) return;
  const u32 trace_word = add_leg(unit, target, unit.instructions, unit.sites.back().kind);
  code_->edges().add({target, trace_word, &entrance_at(target), unit.number});
}

Entrance& Translator::entrance_at(u64 address) {
  Entrance*& entrance = entrances_[cpu_.in_user_mode()][address];
  if (entrance == nullptr) entrance = code_->new_entrance();
  return *entrance;
}

std::vector<Unit*>& Translator::neighbours_of(const Block& block) {
  return by_page_[{page_start(block.address), page_start(block.physical)}];
}

// The unit's first block is at rip, so its page maps to its frame, for all the units in it.
void Translator::open(Unit& unit) {
  for (Unit* other : neighbours_of(*unit.blocks.front())) {
    if (other->is_open || other->user != unit.user) continue;
    if (other != &unit && !is_in_one_page(*other->blocks.front())) continue;
    other->is_open = true;
    *other->entrance = other->code;
    open_.push_back(other);
  }
}

void Translator::close_all() {
  for (Unit* unit : open_) {
    unit->is_open = false;
    code_->close(*unit->entrance);
  }
  open_.clear();
}

// Its code stays, as it may be running, and so do its legs.
void Translator::remove(Unit& unit) {
  const Block& first = *unit.blocks.front();
  if (*unit.entrance == unit.code) code_->close(*unit.entrance);
  for (const Shortcut& shortcut : unit.shortcuts) shortcut.lead_to(shortcut.end);
  unit.is_removed = true;
  places_[first.number].unit = nullptr;
  std::vector<Unit*>& neighbours = neighbours_of(first);
  std::erase(neighbours, &unit);
  if (neighbours.empty()) by_page_.erase({page_start(first.address), page_start(first.physical)});
}

bool Translator::is_full() const {
  return code_->is_full() || legs_.size() + TraceWord::kMostBranches + 1 >= TraceWord::kMostLegs;
}

void Translator::clear() {
  edition_ += 2;  // The timed and the untimed translator never have the same.
  code_->clear();
  std::ranges::fill(places_, Place{});
  units_.resize(1);
  by_page_.clear();
  entrances_ = {};
  open_.clear();
  legs_.clear();
  unit_of_leg_.clear();
}

void Translator::block_removed(const Block& block) {
  if (block.number >= places_.size()) return;
  const auto page = by_page_.find({page_start(block.address), page_start(block.physical)});
  if (places_[block.number].is_in_a_unit && page != by_page_.end()) {
    for (Unit* unit : std::vector(page->second)) {
      if (std::ranges::find(unit->blocks, &block) != unit->blocks.end()) remove(*unit);
    }
  }
  places_[block.number] = {};
}

}  // namespace lbrsim::isa::translator
