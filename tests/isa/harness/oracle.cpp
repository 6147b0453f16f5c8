#include "tests/isa/harness/oracle.hpp"

#include <Zydis/Register.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "isa/classify.hpp"
#include "isa/extended_state.hpp"
#include "tests/isa/harness/host_cpu.hpp"
#include "tests/isa/harness/undefined.hpp"

namespace lbrsim::isa::test {
namespace {

Computer& simulator() {
  static const auto computer = [] {
    auto made = std::make_unique<Computer>();
    made->map(kCodePage, kUserText);
    for (u64 page = kData; page < kReadOnlyData; page += kPageSize) made->map(page, kUserData);
    made->map(kReadOnlyData, kUserData & ~page_entry::kWritable);
    made->cpu.regs.gs_base = kGsBase;
    made->cpu.footprint().clear();
    made->cpu.footprint().start();
    return made;
  }();
  return *computer;
}

void run_on_simulator(const Trial& trial, State& state, Engine engine) {
  Computer& computer = simulator();
  Registers& regs = computer.cpu.regs;
  const std::span<u8, kExtendedStateBytes> extended(reinterpret_cast<u8*>(&state.extended),
                                                    sizeof state.extended);
  computer.write(kCode, trial.code);
  computer.write(kData, state.data);
  std::copy(state.gpr.begin(), state.gpr.end(), regs.gpr.begin());
  regs.rip = state.rip;
  regs.flags.unpack(state.rflags);
  restore_extended_state(regs, extended);

  const bool repeats = block_kind(trial.instruction) == BlockKind::repeated;
  do {
    const std::optional<Fault> fault =
        engine == Engine::translator ? computer.run_block_translated() : computer.run_block();
    if (fault) state.fault = fault->vector;
  } while (repeats && regs.rip == kCode && !state.fault);

  std::copy_n(regs.gpr.begin(), state.gpr.size(), state.gpr.begin());
  state.rip = regs.rip;
  state.rflags = regs.flags.pack();
  save_extended_state(regs, extended);
  for (u64 page = kData; page < kDataEnd; page += kPageSize) {
    std::memcpy(&state.data[page - kData], computer.host(page), kPageSize);
  }
}

// Since the last call: the pages' addresses, each followed by its lines.
std::vector<u64> take_data_footprint() {
  Computer& computer = simulator();
  std::vector<u64> words;
  for (const auto [address, lines] : computer.cpu.footprint().take()) {
    if (computer.memory.at(address) != computer.host(kCodePage)) {
      words.insert(words.end(), {address, lines});
    }
  }
  return words;
}

bool has_the_interpreters_footprint(const Trial& trial) {
  const std::vector<u64> translated = take_data_footprint();
  State state = trial.before;
  run_on_simulator(trial, state, Engine::interpreter);
  return take_data_footprint() == translated;
}

// Calls visit(name, number, value...) for each part of the states, as 64 bits.
void for_each_register(auto visit, const auto&... states) {
  visit("fault", -1, states.fault.value_or(0xFF)...);
  visit("rip", -1, states.rip...);
  visit("rflags", -1, states.rflags...);
  visit("mxcsr", -1, states.extended.mxcsr...);
  visit("x87 control", -1, states.extended.x87_control...);
  visit("x87 status", -1, states.extended.x87_status...);
  visit("x87 tags", -1, states.extended.x87_occupied...);
  for (int number = 0; number < 16; ++number) {
    visit("gpr", number, states.gpr[number]...);
    visit("bits 0-63 of ymm", number, states.extended.xmm[number][0]...);
    visit("bits 64-127 of ymm", number, states.extended.xmm[number][1]...);
    visit("bits 128-191 of ymm", number, states.extended.ymm_high[number][0]...);
    visit("bits 192-255 of ymm", number, states.extended.ymm_high[number][1]...);
  }
  for (int number = 0; number < 8; ++number) {
    visit("significand of st", number, states.extended.st[number][0]...);
    visit("exponent of st", number, static_cast<u16>(states.extended.st[number][1])...);
  }
}

std::string differences(const Trial& trial, const State& host, const State& simulated) {
  std::string text;
  const auto compare = [&](std::string_view name, int number, u64 before, u64 want, u64 got) {
    if (want == got) return;
    text += fmt::format("  {}{}: was {:#x}, host {:#x}, simulator {:#x}\n", name,
                        number < 0 ? "" : std::to_string(number), before, want, got);
  };
  for_each_register(compare, trial.before, host, simulated);
  if (host.data == simulated.data) return text;
  for (u64 at = 0; at < host.data.size() && text.size() < 1000; ++at) {
    compare(fmt::format("byte at {:#x}", kData + at), -1, trial.before.data[at], host.data[at],
            simulated.data[at]);
  }
  return text;
}

u64 enclosing(const State& state, ZydisRegister reg) {
  return state
      .gpr[ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg) - ZYDIS_REGISTER_RAX];
}

std::string inputs(const Trial& trial) {
  const State& state = trial.before;
  const ExtendedState& extended = state.extended;
  std::string text = fmt::format(
      "  given rflags {:#x}, mxcsr {:#x}, x87 control {:#x}, status {:#x}, tags {:#x}\n",
      state.rflags, extended.mxcsr, extended.x87_control, extended.x87_status,
      extended.x87_occupied);
  for (unsigned index = 0; index < trial.instruction.info.operand_count; ++index) {
    const ZydisRegister reg = trial.instruction.operands[index].reg.value;
    const auto add = [&](const char* name, auto... words) {
      text += fmt::format("  {} = {:016x}\n", name, fmt::join(std::array{words...}, " "));
    };
    switch (const u8 id = ZydisRegisterGetId(reg); trial.instruction.register_class(index)) {
      case ZYDIS_REGCLASS_GPR8:
      case ZYDIS_REGCLASS_GPR16:
      case ZYDIS_REGCLASS_GPR32:
      case ZYDIS_REGCLASS_GPR64: add(ZydisRegisterGetString(reg), enclosing(state, reg)); break;
      case ZYDIS_REGCLASS_XMM:
      case ZYDIS_REGCLASS_YMM:
        add(ZydisRegisterGetString(reg), extended.ymm_high[id][1], extended.ymm_high[id][0],
            extended.xmm[id][1], extended.xmm[id][0]);
        break;
      case ZYDIS_REGCLASS_X87:
        add(ZydisRegisterGetString(reg), extended.st[id][1], extended.st[id][0]);
        break;
      default: break;
    }
  }
  if (const u64 offset = trial.address - kData; offset <= state.data.size() - 32) {
    text += fmt::format("  from {:#x} up: {:02x}\n", trial.address,
                        fmt::join(std::span(state.data).subspan(offset, 32), " "));
  }
  return text;
}

}  // namespace

u64 translated_trials() { return simulator().translated_blocks; }

std::string first_difference(const Form& form, unsigned trials, Random& random, Engine engine) {
  unsigned completed = 0;
  for (unsigned count = 0; count < trials; ++count) {
    const Trial trial = random_trial(form, random);
    State host = trial.before;
    State simulated = trial.before;
    run_on_host_cpu(trial.code, host);
    take_data_footprint();
    run_on_simulator(trial, simulated, engine);
    if (engine == Engine::translator && !has_the_interpreters_footprint(trial)) {
      return describe(trial.code, kCode) + " marks other lines than the interpreter\n";
    }
    // Translated code does not keep the flags that the instruction was about to replace.
    if (engine == Engine::translator && host.fault) {
      const ZydisAccessedFlags& flags = *trial.instruction.info.cpu_flags;
      const u64 replaced = flags.modified | flags.set_0 | flags.set_1 | flags.undefined;
      simulated.rflags ^= (simulated.rflags ^ host.rflags) & replaced & rflags::kStatus;
    }
    if (!host.fault) ++completed;
    excuse_undefined(trial, host, simulated);
    if (const std::string text = differences(trial, host, simulated); !text.empty()) {
      return describe(trial.code, kCode) + "\n" + text + inputs(trial);
    }
  }
  if (completed < trials / 20 && !is_always_invalid(form.example)) {
    return form.name() + " nearly always faults, so its results are not being compared\n";
  }
  return "";
}

}  // namespace lbrsim::isa::test
