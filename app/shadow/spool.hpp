// Keeps a run on disk, to be heard again many times. The period that a budget affords and the
// number of repetitions in a duration are known only once the run is over.
#pragma once

#include <unordered_map>

#include "app/score/listener.hpp"
#include "app/shadow/block_file.hpp"
#include "app/shadow/site_numbers.hpp"

namespace lbrsim::shadow {

class Spool final : public score::Listener {
 public:
  Spool(const std::string& folder, bool keeps_stack_pointers)
      : file_(folder), keeps_stack_pointers_(keeps_stack_pointers) {}

  void retire(std::span<const RetiredBranch> branches) override;
  bool retire_legs(const Legs& legs) override;
  void start_measuring(u64 cycle) override;
  void task_started(u64 cycle, TaskId task, bool sampled) override;
  void task_forked(u64 cycle, TaskId child, TaskId parent) override;
  void task_named(u64 cycle, TaskId task, const std::string& name, bool by_exec) override;
  void code_mapped(u64 cycle, TaskId task, const CodeMapping& mapping) override;
  void task_exited(u64 cycle, TaskId task, TaskId parent) override;
  void switching_to(u64 cycle, TaskId task) override;

  void finish() { write_block(); }
  // After `finish`.
  void replay(score::Listener& listener);

 private:
  enum class Kind : u32 { measuring, started, forked, named, mapped, exited, switching };

  // Anything but a branch. It has no padding, as it goes to the file as it is.
  struct Notice {
    Kind kind;
    u32 branches_before;  // In its block.
    u64 cycle;
    TaskId task;
    TaskId other;
    u32 text;
    u32 flags;
    u64 start;
    u64 length;
    u64 offset;
  };

  // In columns, each of which compresses well.
  struct Block {
    std::vector<u32> sites;
    std::vector<u8> waits;        // Cycles since the last branch,
    std::vector<u64> long_waits;  // and those that do not fit there.
    std::vector<u64> stack_moves;
    std::vector<Notice> notices;

    template <typename Visit>
    void for_each_column(Visit visit) {
      visit(sites), visit(waits), visit(long_waits), visit(stack_moves), visit(notices);
    }
  };

  void add_branches(std::size_t count, auto for_each_cycle, auto stack_pointer_of);
  u32 text_number(const std::string& text);
  void note(Notice notice);
  void write_block();
  void announce(const Notice& notice, score::Listener& listener) const;

  BlockFile file_;
  bool keeps_stack_pointers_;
  Block block_;
  u64 cycle_ = 0;  // These two are of the last branch.
  u64 stack_pointer_ = 0;

  SiteNumbers sites_;
  std::unordered_map<std::string, u32> text_numbers_;
  std::vector<std::string> texts_;
};

}  // namespace lbrsim::shadow
