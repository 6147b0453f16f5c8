// Instructions that read or set up the processor itself. Most are for ring 0 only.
#include "common/pmu_registers.hpp"
#include "isa/families.hpp"
#include "isa/features.hpp"
#include "isa/system/families.hpp"

namespace lbrsim::isa {
namespace {

u64 read_edx_eax(const Cpu& cpu) {
  return u64{read_gpr<u32>(cpu, kRdx)} << 32 | read_gpr<u32>(cpu, kRax);
}

void write_edx_eax(Cpu& cpu, u64 value) {
  write_gpr(cpu, kRax, static_cast<u32>(value));
  write_gpr(cpu, kRdx, static_cast<u32>(value >> 32));
}

void identify(Cpu& cpu, const Op&) {
  const auto leaf = read_gpr<u32>(cpu, kRax);
  const auto subleaf = read_gpr<u32>(cpu, kRcx);
  CpuidResult answer = cpuid(cpu.config(), leaf, subleaf);
  if (!cpu.in_user_mode() || cpu.system.programs_see_model) {
    cpu.environment().identify(leaf, subleaf, answer);
  }
  write_gpr(cpu, kRax, answer.eax);
  write_gpr(cpu, kRbx, answer.ebx);
  write_gpr(cpu, kRcx, answer.ecx);
  write_gpr(cpu, kRdx, answer.edx);
}

void read_time_stamp(Cpu& cpu, const Op&) { write_edx_eax(cpu, cpu.environment().time_stamp()); }

// The MSRs that instructions depend on live here, and all others on the bus.
u64* own_msr(Cpu& cpu, u32 address) {
  switch (address) {
    case msr::kEfer: return &cpu.system.efer;
    case msr::kStar: return &cpu.system.star;
    case msr::kLstar: return &cpu.system.lstar;
    case msr::kSyscallFlagMask: return &cpu.system.syscall_flag_mask;
    case msr::kFsBase: return &cpu.regs.fs_base;
    case msr::kGsBase: return &cpu.regs.gs_base;
    case msr::kKernelGsBase: return &cpu.system.kernel_gs_base;
    default: return nullptr;
  }
}

void read_msr(Cpu& cpu, const Op& op) {
  const auto address = read_gpr<u32>(cpu, kRcx);
  if (address == msr::kTimeStampCounter) return read_time_stamp(cpu, op);
  const u64* own = own_msr(cpu, address);
  u64 value = own != nullptr ? *own : 0;
  if (own == nullptr && !cpu.environment().read_msr(address, value)) {
    raise(op, vectors::kGeneralProtection);
  }
  write_edx_eax(cpu, value);
}

void write_msr(Cpu& cpu, const Op& op) {
  const auto address = read_gpr<u32>(cpu, kRcx);
  const u64 value = read_edx_eax(cpu);
  if (u64* own = own_msr(cpu, address)) {
    if (address != msr::kStar && !is_canonical(value)) raise(op, vectors::kGeneralProtection);
    *own = value;
  } else if (!cpu.environment().write_msr(address, value)) {
    raise(op, vectors::kGeneralProtection);
  }
}

// The counter's number in ecx stands for its MSR, of which a CPU has only one vendor's.
void read_counter(Cpu& cpu, const Op& op) {
  constexpr u64 kOpenToPrograms = bit(8);  // In CR4.
  constexpr u32 kFixed = 1 << 30, kMostCounters = 8;
  const auto number = read_gpr<u32>(cpu, kRcx);
  const u32 index = number & ~kFixed;
  if ((cpu.in_user_mode() && (cpu.system.cr4 & kOpenToPrograms) == 0) || index >= kMostCounters) {
    raise(op, vectors::kGeneralProtection);
  }
  Environment& machine = cpu.environment();
  const u32 intel = (number == index ? msr::kIntelCounters.counter : msr::kFixedCounters) + index;
  const u32 amd = msr::kAmdCounters.counter + index * msr::kAmdCounters.stride;
  u64 value = 0;
  if (!machine.read_msr(intel, value) && (number != index || !machine.read_msr(amd, value))) {
    raise(op, vectors::kGeneralProtection);
  }
  write_edx_eax(cpu, value);
}

void read_xcr0(Cpu& cpu, const Op& op) {
  if (read_gpr<u32>(cpu, kRcx) != 0) raise(op, vectors::kGeneralProtection);
  write_edx_eax(cpu, cpu.system.xcr0);
}

void write_xcr0(Cpu& cpu, const Op& op) {
  const u64 value = read_edx_eax(cpu);
  const bool valid = (value == 1 || value == 3 || value == 7) &&
                     (value & ~supported_state_components(cpu.config().level)) == 0;
  if (read_gpr<u32>(cpu, kRcx) != 0 || !valid) raise(op, vectors::kGeneralProtection);
  cpu.system.xcr0 = value;
}

template <u64 SystemRegisters::*control>
void read_control(Cpu& cpu, const Op& op) {
  InRegister<u64, 0>::write(cpu, op, cpu.system.*control);
}

template <u64 SystemRegisters::*control>
void write_control(Cpu& cpu, const Op& op) {
  cpu.system.*control = InRegister<u64, 1>::read(cpu, op);
}

void write_cr4(Cpu& cpu, const Op& op) {
  write_control<&SystemRegisters::cr4>(cpu, op);
  cpu.flush_tlb();  // Kernels toggle the bit for global pages to this end.
}

void read_debug(Cpu& cpu, const Op& op) {
  InRegister<u64, 0>::write(cpu, op, cpu.system.debug[op.operand[1] % 8]);
}

void write_debug(Cpu& cpu, const Op& op) {
  cpu.system.debug[op.operand[0] % 8] = InRegister<u64, 1>::read(cpu, op);
}

void read_cr3(Cpu& cpu, const Op& op) { InRegister<u64, 0>::write(cpu, op, cpu.page_table_root()); }

void write_cr3(Cpu& cpu, const Op& op) {
  cpu.set_page_table_root(InRegister<u64, 1>::read(cpu, op));
}

template <bool on>
void set_interrupts(Cpu& cpu, const Op&) {
  cpu.regs.flags.unpack(on ? rflags::kInterrupt : 0, rflags::kInterrupt);
}

// The caches hold no data, only tags for the timing.
void write_back_caches(Cpu&, const Op&) {}
void halt(Cpu& cpu, const Op&) { cpu.system.halted = true; }
void swap_gs(Cpu& cpu, const Op&) { std::swap(cpu.regs.gs_base, cpu.system.kernel_gs_base); }
void invalidate_page(Cpu& cpu, const Op&) { cpu.flush_tlb(); }

template <u64 SystemRegisters::*control>
Handler bind_control_move(bool writes) {
  return writes ? kPrivileged<write_control<control>> : kPrivileged<read_control<control>>;
}

Handler bind_special_move(const Instruction& instruction) {
  if (instruction.register_class(0) == ZYDIS_REGCLASS_DEBUG) return kPrivileged<write_debug>;
  if (instruction.register_class(1) == ZYDIS_REGCLASS_DEBUG) return kPrivileged<read_debug>;
  const bool writes = instruction.register_class(0) == ZYDIS_REGCLASS_CONTROL;
  if (!writes && instruction.register_class(1) != ZYDIS_REGCLASS_CONTROL) {
    return bind_segment(instruction);
  }
  switch (instruction.operands[writes ? 0 : 1].reg.value) {
    case ZYDIS_REGISTER_CR0: return bind_control_move<&SystemRegisters::cr0>(writes);
    case ZYDIS_REGISTER_CR2: return bind_control_move<&SystemRegisters::cr2>(writes);
    case ZYDIS_REGISTER_CR3: return writes ? kPrivileged<write_cr3> : kPrivileged<read_cr3>;
    case ZYDIS_REGISTER_CR4:
      return writes ? kPrivileged<write_cr4> : kPrivileged<read_control<&SystemRegisters::cr4>>;
    default: return nullptr;
  }
}

}  // namespace

Handler bind_privileged(const Instruction& instruction, Op&) {
  switch (instruction.mnemonic()) {
    case ZYDIS_MNEMONIC_CPUID: return then_next<identify>;
    case ZYDIS_MNEMONIC_RDTSC: return then_next<read_time_stamp>;
    case ZYDIS_MNEMONIC_XGETBV: return then_next<read_xcr0>;
    case ZYDIS_MNEMONIC_MOV: return bind_special_move(instruction);
    case ZYDIS_MNEMONIC_XSETBV: return kPrivileged<write_xcr0>;
    case ZYDIS_MNEMONIC_RDMSR: return kPrivileged<read_msr>;
    case ZYDIS_MNEMONIC_WRMSR: return kPrivileged<write_msr>;
    case ZYDIS_MNEMONIC_CLI: return kPrivileged<set_interrupts<false>>;
    case ZYDIS_MNEMONIC_STI: return kPrivileged<set_interrupts<true>>;
    case ZYDIS_MNEMONIC_HLT: return kPrivileged<halt>;
    case ZYDIS_MNEMONIC_SWAPGS: return kPrivileged<swap_gs>;
    case ZYDIS_MNEMONIC_INVLPG: return kPrivileged<invalidate_page>;
    case ZYDIS_MNEMONIC_WBINVD: return kPrivileged<write_back_caches>;
    case ZYDIS_MNEMONIC_RDPMC: return then_next<read_counter>;
    case ZYDIS_MNEMONIC_IN:
    case ZYDIS_MNEMONIC_OUT: return bind_port(instruction);
    default: return bind_segment(instruction);
  }
}

}  // namespace lbrsim::isa
