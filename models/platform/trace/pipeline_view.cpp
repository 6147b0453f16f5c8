#include "models/platform/trace/pipeline_view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "isa/instruction.hpp"

namespace lbrsim::platform {
namespace {

// Readers take tick 0 for a stage that was never reached, so cycle 0 is tick 1000.
u64 tick(u64 cycle) { return (cycle + 1) * 1000; }

}  // namespace

void PipelineView::add(const core::TracedInstruction& instruction) {
  std::string text = isa::disassemble(instruction.code, instruction.address);
  std::replace(text.begin(), text.end(), ':', ' ');  // It separates the fields.
  waiting_.push_back({instruction.address, std::move(text)});
  if (!instruction.stages) return;

  const core::StageCycles& at = *instruction.stages;
  for (const Line& line : waiting_) {
    file_.write(
        fmt::format("O3PipeView:fetch:{}:{:#010x}:0:{}:{}\n"
                    "O3PipeView:decode:{}\n"
                    "O3PipeView:rename:{}\n"
                    "O3PipeView:dispatch:{}\n"
                    "O3PipeView:issue:{}\n"
                    "O3PipeView:complete:{}\n"
                    "O3PipeView:retire:{}:store:0\n",
                    tick(at.fetch), line.address, ++sequence_, line.text, tick(at.decode),
                    tick(at.rename), tick(std::min(at.rename + 1, at.issue)), tick(at.issue),
                    tick(at.complete), tick(at.retire)));
  }
  waiting_.clear();
}

}  // namespace lbrsim::platform
