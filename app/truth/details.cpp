#include "app/truth/details.hpp"

#include <utility>

namespace lbrsim::truth {

Details::Details(const Questions& questions, const PathCounts& paths)
    : numbered_(paths),
      keeps_latencies_(questions.latencies),
      paths_(questions.paths.begin(), questions.paths.end()) {
  for (const CountedEvent& event : questions.contexts) {
    contexts_.push_back({clock_for(event), HashCounts()});
  }
  for (const ExposureQuestion& question : questions.exposures) {
    if (exposure(question) == nullptr) {
      exposures_.emplace_back(Exposure(question), &clock_for(question.event));
    }
    for (auto& [exposure, clock] : exposures_) {
      if (exposure.can_answer(question)) exposure.add_depth(question.depth);
    }
  }
  needs_only_taken_ = std::ranges::none_of(clocks_, [](const Clock& one) {
    const Event event = one.clock.event().event;
    return event == Event::branches || event == Event::branch_misses;
  });
  of_legs_.fill({.from_user = true, .to_user = true});
}

const Details::Clock& Details::clock_for(const CountedEvent& event) {
  for (const Clock& one : clocks_) {
    if (one.clock.event() == event) return one;
  }
  return clocks_.emplace_back(Clock{EventClock(event)});
}

void Details::follow(const Stretch& stretch) {
  // What went before the first branch is warm-up.
  if (!has_begun_) pass_over(stretch.branches.front(), false);
  for (Clock& one : clocks_) {
    one.clock.advance(stretch.branches, stretch.sampled, one.before.data());
  }
  for (auto& [exposure, clock] : exposures_) {
    exposure.follow(stretch, clock->before.data(), numbered_.size());
  }
  if (!stretch.sampled) return;

  for (TruePaths& paths : paths_) paths.follow(stretch, numbered_);
  for (Contexts& contexts : contexts_) {
    for (std::size_t index = 0; index < stretch.branches.size(); ++index) {
      if (stretch.contexts[index] == contexts.present) continue;
      contexts.change_to(stretch.contexts[index], contexts.clock.before[index]);
    }
  }
  if (keeps_latencies_) add_latencies(stretch);
}

// A branch that is not taken matters only if the stack is then found to have been unwound.
void Details::follow(const Legs& legs, const LegNotes& notes, bool sampled) {
  Stretch stretch;
  stretch.sampled = sampled;
  std::size_t count = 0;
  const auto pass_on = [&] {
    stretch.branches = std::span(of_legs_).first(std::exchange(count, 0));
    follow(stretch);
  };
  // Copies, which the stores to the branches cannot change.
  const Legs own = legs;
  const std::span<const u64> contexts = notes.contexts;
  const auto add = [&](BranchKind kind, bool taken, u64 instructions, u32 place, u32 number)
      __attribute__((always_inline)) {
    RetiredBranch& branch = of_legs_[count];
    branch.kind = kind;
    branch.taken = taken;
    branch.instructions = instructions;
    branch.cycle =
        own.stamps != nullptr ? own.cycle_of(own.stamps[place]) : own.pace.cycle_at(instructions);
    stretch.numbers[count] = number;
    if (!contexts.empty()) stretch.contexts[count] = contexts[place + 1];
    if (++count == of_legs_.size()) pass_on();
  };
  const u32* next_number = notes.numbers.data();
  own.for_each([&](const Leg& leg, u64 instructions, u32 branches_so_far) {
    const u32 number = *next_number++;
    const bool ends_taken = leg.taken != BranchKind::none;
    const u32 first = branches_so_far - leg.branches, passed = leg.branches - (ends_taken ? 1 : 0);
    if (!contexts.empty() && contexts[first + passed] != contexts[first]) [[unlikely]] {
      for (u32 site = 0; site < passed; ++site) {
        add(BranchKind::conditional, false,
            instructions - leg.instructions + leg.sites[site].instructions, first + site, 0);
      }
    }
    if (ends_taken) add(leg.taken, true, instructions, branches_so_far - 1, number);
  });
  if (count != 0) pass_on();
}

void Details::Contexts::change_to(u64 context, u64 events) {
  counts.add(std::exchange(present, context), events - std::exchange(since, events));
}

void Details::add_latencies(const Stretch& stretch) {
  if (latencies_.size() <= numbered_.size()) latencies_.resize(numbered_.size() + 1);
  u64 last = last_taken_cycle_;
  const u32* number = stretch.numbers.data();
  for (const RetiredBranch& branch : stretch.branches) {
    const u64 cycles = (branch.cycle - last) & -u64{branch.taken};
    latencies_[*number++] += cycles;
    last += cycles;
  }
  last_taken_cycle_ = last;
}

void Details::pass_over(const RetiredBranch& branch, bool sampled) {
  // The branch itself is counted when it is followed, if it is.
  RetiredBranch moment = branch;
  moment.instructions -= !std::exchange(has_begun_, true) && is_instruction(branch.kind);
  for (Clock& one : clocks_) {
    one.clock.advance({&moment, 1}, sampled && branch.from_user, one.before.data());
  }
  last_taken_cycle_ = branch.cycle;
}

void Details::switch_threads(u32 previous, u32 next, bool shares_memory) {
  for (TruePaths& paths : paths_) paths.switch_threads(previous, next);
  for (auto& [exposure, clock] : exposures_) {
    exposure.switch_threads(previous, next, shares_memory, clock->clock.now());
  }
}

void Details::forget_thread(u32 tid) {
  for (TruePaths& paths : paths_) paths.forget_thread(tid);
  for (auto& [exposure, clock] : exposures_) exposure.forget_thread(tid);
}

void Details::finish() {
  for (Contexts& contexts : contexts_) {
    contexts.change_to(kEmptyContext, contexts.clock.clock.now());
  }
  for (auto& [exposure, clock] : exposures_) exposure.finish(clock->clock.now());
  if (keeps_latencies_) latencies_.resize(numbered_.size() + 1);
}

const HashCounts* Details::paths(const PathQuestion& question) const {
  const auto found = std::ranges::find(paths_, question, &TruePaths::question);
  return found != paths_.end() ? &found->counts() : nullptr;
}

const Exposure* Details::exposure(const ExposureQuestion& question) const {
  for (const auto& [exposure, clock] : exposures_) {
    if (exposure.can_answer(question)) return &exposure;
  }
  return nullptr;
}

const HashCounts* Details::contexts(const CountedEvent& event) const {
  for (const Contexts& contexts : contexts_) {
    if (contexts.clock.clock.event() == event) return &contexts.counts;
  }
  return nullptr;
}

}  // namespace lbrsim::truth
