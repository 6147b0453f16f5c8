#include "app/shadow/spool.hpp"

#include <array>
#include <utility>

namespace lbrsim::shadow {
namespace {

constexpr std::size_t kBlockItems = 1 << 17;
constexpr std::size_t kAhead = 24;
constexpr u8 kLongWait = 255;

}  // namespace

// The other columns, for branches whose sites the block has.
void Spool::add_branches(std::size_t count, auto for_each_cycle, auto stack_pointer_of) {
  const std::size_t size = block_.waits.size();
  block_.waits.resize(size + count);
  u8* short_wait = block_.waits.data() + size;
  u64 last = cycle_;
  for_each_cycle([&](u64 cycle) {
    const u64 wait = cycle - std::exchange(last, cycle);
    *short_wait++ = static_cast<u8>(std::min<u64>(wait, kLongWait));
    if (wait >= kLongWait) block_.long_waits.push_back(wait);
  });
  cycle_ = last;
  for (std::size_t branch = 0; keeps_stack_pointers_ && branch < count; ++branch) {
    const u64 pointer = stack_pointer_of(branch);
    block_.stack_moves.push_back(pointer - std::exchange(stack_pointer_, pointer));
  }
  if (block_.sites.size() >= kBlockItems) write_block();
}

void Spool::retire(std::span<const RetiredBranch> branches) {
  sites_.number(branches, block_.sites);
  const auto for_each_cycle = [&](auto add) {
    for (const RetiredBranch& branch : branches) add(branch.cycle);
  };
  add_branches(branches.size(), for_each_cycle,
               [&](std::size_t branch) { return branches[branch].stack_pointer; });
}

bool Spool::retire_legs(const Legs& legs) {
  sites_.number(legs, block_.sites);
  const auto for_each_cycle = [legs](auto add) {
    if (legs.stamps != nullptr) {
      for (const Stamp stamp : std::span(legs.stamps, legs.branches)) add(legs.cycle_of(stamp));
      return;
    }
    legs.for_each([&](const Leg& leg, u64 instructions, u32) {
      for (const BranchSite& site : std::span(leg.sites, leg.branches)) {
        add(legs.pace.cycle_at(instructions - leg.instructions + site.instructions));
      }
    });
  };
  add_branches(legs.branches, for_each_cycle,
               [&](std::size_t branch) { return legs.stack_pointers[branch]; });
  return true;
}

void Spool::start_measuring(u64 cycle) { note({.kind = Kind::measuring, .cycle = cycle}); }

void Spool::task_started(u64 cycle, TaskId task, bool sampled) {
  note({.kind = Kind::started, .cycle = cycle, .task = task, .flags = sampled});
}

void Spool::task_forked(u64 cycle, TaskId child, TaskId parent) {
  note({.kind = Kind::forked, .cycle = cycle, .task = child, .other = parent});
}

void Spool::task_named(u64 cycle, TaskId task, const std::string& /*name*/, bool by_exec) {
  note({.kind = Kind::named, .cycle = cycle, .task = task, .flags = by_exec});
}

void Spool::code_mapped(u64 cycle, TaskId task, const CodeMapping& mapping) {
  note({.kind = Kind::mapped,
        .cycle = cycle,
        .task = task,
        .text = text_number(mapping.path),
        .flags = mapping.protection,
        .start = mapping.start,
        .length = mapping.length,
        .offset = mapping.file_offset});
}

void Spool::task_exited(u64 cycle, TaskId task, TaskId parent) {
  note({.kind = Kind::exited, .cycle = cycle, .task = task, .other = parent});
}

void Spool::switching_to(u64 cycle, TaskId task) {
  note({.kind = Kind::switching, .cycle = cycle, .task = task});
}

u32 Spool::text_number(const std::string& text) {
  const auto [known, is_new] = text_numbers_.try_emplace(text, texts_.size());
  if (is_new) texts_.push_back(text);
  return known->second;
}

void Spool::note(Notice notice) {
  notice.branches_before = static_cast<u32>(block_.sites.size());
  block_.notices.push_back(notice);
}

void Spool::write_block() {
  block_.for_each_column([&](auto& column) {
    file_.write(column);
    column.clear();
  });
}

void Spool::replay(score::Listener& listener) {
  std::array<RetiredBranch, kMostBranchesAtOnce> batch;
  u64 cycle = 0, instructions = 0, stack_pointer = 0;
  for (file_.rewind(); !file_.at_end();) {
    block_.for_each_column([&](auto& column) { file_.read(column); });
    const u64* long_wait = block_.long_waits.data();
    std::size_t next = 0;
    const auto retire_until = [&](std::size_t end) {
      while (next < end) {
        const std::span branches = std::span(batch).first(std::min(batch.size(), end - next));
        for (RetiredBranch& branch : branches) {
          // The first run's order keeps most sites near each other, but not those of large code.
          sites_.prefetch(block_.sites[std::min(next + kAhead, block_.sites.size() - 1)]);
          sites_.write_branch(block_.sites[next], instructions, branch);
          instructions = branch.instructions;
          branch.cycle = cycle +=
              block_.waits[next] == kLongWait ? *long_wait++ : block_.waits[next];
          if (keeps_stack_pointers_) {
            branch.stack_pointer = stack_pointer += block_.stack_moves[next];
          }
          ++next;
        }
        listener.retire(branches);
      }
    };
    for (const Notice& notice : block_.notices) {
      retire_until(notice.branches_before);
      announce(notice, listener);
    }
    retire_until(block_.sites.size());
  }
}

void Spool::announce(const Notice& notice, score::Listener& listener) const {
  const auto& [kind, branches_before, cycle, task, other, text, flags, start, length, offset] =
      notice;
  switch (kind) {
    case Kind::measuring: return listener.start_measuring(cycle);
    case Kind::started: return listener.task_started(cycle, task, flags != 0);
    case Kind::forked: return listener.task_forked(cycle, task, other);
    case Kind::named: return listener.task_named(cycle, task, "", flags != 0);
    case Kind::mapped:
      return listener.code_mapped(cycle, task, {start, length, offset, flags, texts_[text]});
    case Kind::exited: return listener.task_exited(cycle, task, other);
    case Kind::switching: return listener.switching_to(cycle, task);
  }
}

}  // namespace lbrsim::shadow
