// What a task can ask and set about itself and its machine.
#include <asm/prctl.h>
#include <sys/prctl.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "isa/cpu.hpp"
#include "models/os/calls/call.hpp"
#include "models/os/tasks/lifecycle.hpp"

namespace lbrsim::os {
namespace {

// 0 stands for the caller.
Process& process_named(Call& call, u32 pid) {
  const Thread* thread = pid == 0 ? &call.thread : call.os.find_thread(pid);
  Process* process = thread != nullptr ? thread->process.get() : call.os.find_process(pid);
  require(process != nullptr, ESRCH);
  return *process;
}

i64 sys_getpid(Call& call) { return call.process.pid; }
i64 sys_gettid(Call& call) { return call.thread.tid; }
i64 sys_getppid(Call& call) { return call.process.parent_pid; }
i64 sys_getpgrp(Call& call) { return call.process.group; }
i64 sys_getpgid(Call& call, u32 pid) { return process_named(call, pid).group; }
i64 sys_getsid(Call& call, u32 pid) { return process_named(call, pid).session; }

i64 sys_setpgid(Call& call, u32 pid, int group) {
  require(group >= 0, EINVAL);
  Process& process = process_named(call, pid);
  require(&process == &call.process || process.parent_pid == call.process.pid, ESRCH);
  require(process.session != process.pid, EPERM);
  process.group = group != 0 ? group : process.pid;
  return 0;
}

i64 sys_setsid(Call& call) {
  Process& process = call.process;
  require(process.group != process.pid, EPERM);
  return process.session = process.group = process.pid;
}

// The guest has the user's rights to files, so it has the user's ids, and cannot change them.
using IdSource = unsigned (*)();

template <IdSource Id>
i64 sys_get_id(Call&) {
  return Id();
}

template <IdSource Id>
i64 sys_get_ids(Call&, Pointer<u32> real, Pointer<u32> effective, Pointer<u32> saved) {
  for (const Pointer<u32>& id : {real, effective, saved}) id.write(Id());
  return 0;
}

template <IdSource Id, unsigned Count>
i64 sys_set_ids(Call& call) {
  for (unsigned index = 0; index < Count; ++index) {
    const auto id = static_cast<u32>(call.argument(index));
    require(id == Id() || id == ~0U, EPERM);
  }
  return 0;
}

i64 sys_getgroups(Call& call, int room, u64 address) {
  std::vector<gid_t> groups(checked(getgroups(0, nullptr)));
  if (room == 0) return std::ssize(groups);
  require(room >= std::ssize(groups), EINVAL);
  checked(getgroups(static_cast<int>(groups.size()), groups.data()));
  call.memory.write(address, groups.data(), groups.size() * sizeof(gid_t));
  return std::ssize(groups);
}

i64 sys_capget(Call&, u64, Pointer<std::array<u32, 6>> sets) {
  sets.write_if_given({});
  return 0;
}

i64 sys_prlimit64(Call& call, u32 pid, unsigned resource, Pointer<rlimit> wanted,
                  Pointer<rlimit> old) {
  require(resource < RLIM_NLIMITS, EINVAL);
  Process& process = process_named(call, pid);
  const rlimit before = process.limits[resource];
  if (wanted) {
    const rlimit limit = wanted.read();
    require(limit.rlim_cur <= limit.rlim_max, EINVAL);
    require(limit.rlim_max <= before.rlim_max, EPERM);
    process.limits[resource] = limit;
    if (resource == RLIMIT_STACK && !process.has_ended()) {
      process.threads.front()->memory->layout.stack_limit = limit.rlim_cur;
    }
  }
  old.write_if_given(before);
  return 0;
}

i64 sys_getrlimit(Call& call, unsigned resource, Pointer<rlimit> old) {
  return sys_prlimit64(call, 0, resource, {call.memory, 0}, old);
}

i64 sys_setrlimit(Call& call, unsigned resource, Pointer<rlimit> wanted) {
  return sys_prlimit64(call, 0, resource, wanted, {call.memory, 0});
}

i64 sys_getrusage(Call& call, int who, Pointer<rusage> out) {
  require(who == RUSAGE_SELF || who == RUSAGE_CHILDREN || who == RUSAGE_THREAD, EINVAL);
  Process& process = call.process;
  process.peak_resident_bytes = std::max(process.peak_resident_bytes, call.memory.resident_bytes());
  const u64 own = who == RUSAGE_SELF ? process.cycles : call.thread.cycles;
  out.write(who == RUSAGE_CHILDREN ? usage_of(call.os, process.child_cycles, 0)
                                   : usage_of(call.os, own, process.peak_resident_bytes));
  return 0;
}

i64 sys_arch_prctl(Call& call, int request, Pointer<u64> argument) {
  isa::Registers& registers = call.os.cpu.regs;
  u64& base =
      request == ARCH_SET_FS || request == ARCH_GET_FS ? registers.fs_base : registers.gs_base;
  if (request == ARCH_SET_FS || request == ARCH_SET_GS) {
    require(argument.address < kUserEnd, EPERM);
    base = argument.address;
  } else {
    require(request == ARCH_GET_FS || request == ARCH_GET_GS, EINVAL);
    argument.write(base);
  }
  return 0;
}

i64 sys_prctl(Call& call, int request, u64 argument) {
  std::array<char, 16> name{};
  switch (request) {
    case PR_SET_NAME:
      rename_thread(call.os, call.thread, call.memory.read_string(argument, name.size() - 1));
      return 0;
    case PR_GET_NAME:
      call.thread.name.copy(name.data(), name.size() - 1);
      call.memory.write(argument, name);
      return 0;
    case PR_SET_PDEATHSIG:
      require(argument <= kLastSignal, EINVAL);
      call.process.parent_death_signal = static_cast<int>(argument);
      return 0;
    case PR_GET_DUMPABLE: return 1;
    case PR_SET_DUMPABLE:
    case PR_SET_NO_NEW_PRIVS:
    case PR_SET_TIMERSLACK:
    case PR_SET_PTRACER: return 0;
    default: fail(EINVAL);
  }
}

i64 sys_set_tid_address(Call& call, u64 address) {
  call.thread.clear_tid_address = address;
  return call.thread.tid;
}

i64 sys_uname(Call&, Pointer<utsname> out) {
  // A name that every host resolves by itself: git, for one, would ask the DNS about any other.
  utsname names{"Linux", "localhost", "", "#1 SMP", "x86_64", "(none)"};
  kLinuxRelease.copy(names.release, kLinuxRelease.size());
  out.write(names);
  return 0;
}

i64 sys_sysinfo(Call& call, Pointer<struct sysinfo> out) {
  struct sysinfo info {};
  info.uptime = static_cast<long>(call.os.clock.now() / kSecond);
  info.totalram = call.os.frames.total_bytes();
  info.freeram = call.os.frames.free_bytes();
  info.procs = static_cast<u16>(call.os.threads.size());
  info.mem_unit = 1;
  out.write(info);
  return 0;
}

i64 sys_sched_yield(Call& call) {
  call.os.scheduler.yield();
  return 0;
}

i64 sys_sched_getaffinity(Call& call, u32 pid, unsigned size, Pointer<u64> mask) {
  require(size >= sizeof(u64), EINVAL);
  process_named(call, pid);
  mask.write(1);
  return sizeof(u64);
}

i64 sys_sched_setaffinity(Call&, u32, unsigned size, Pointer<u8> mask) {
  require(size > 0 && (mask.read() & 1) != 0, EINVAL);
  return 0;
}

i64 sys_sched_getparam(Call&, u32, Pointer<int> priority) {
  priority.write(0);
  return 0;
}

i64 sys_getcpu(Call&, Pointer<u32> processor, Pointer<u32> node) {
  processor.write_if_given(0);
  node.write_if_given(0);
  return 0;
}

constexpr i64 kNormalPriority = 20;

constexpr SystemCall kCalls[] = {
    {SYS_getpid, handler<sys_getpid>},
    {SYS_gettid, handler<sys_gettid>},
    {SYS_getppid, handler<sys_getppid>},
    {SYS_getpgrp, handler<sys_getpgrp>},
    {SYS_getpgid, handler<sys_getpgid>},
    {SYS_getsid, handler<sys_getsid>},
    {SYS_setpgid, handler<sys_setpgid>},
    {SYS_setsid, handler<sys_setsid>},
    {SYS_getuid, sys_get_id<getuid>},
    {SYS_geteuid, sys_get_id<geteuid>},
    {SYS_getgid, sys_get_id<getgid>},
    {SYS_getegid, sys_get_id<getegid>},
    {SYS_setfsuid, sys_get_id<geteuid>},
    {SYS_setfsgid, sys_get_id<getegid>},
    {SYS_getresuid, handler<sys_get_ids<geteuid>>},
    {SYS_getresgid, handler<sys_get_ids<getegid>>},
    {SYS_setuid, sys_set_ids<geteuid, 1>},
    {SYS_setgid, sys_set_ids<getegid, 1>},
    {SYS_setreuid, sys_set_ids<geteuid, 2>},
    {SYS_setregid, sys_set_ids<getegid, 2>},
    {SYS_setresuid, sys_set_ids<geteuid, 3>},
    {SYS_setresgid, sys_set_ids<getegid, 3>},
    {SYS_getgroups, handler<sys_getgroups>},
    {SYS_setgroups, always<-EPERM>},
    {SYS_capget, handler<sys_capget>},
    {SYS_prlimit64, handler<sys_prlimit64>},
    {SYS_getrlimit, handler<sys_getrlimit>},
    {SYS_setrlimit, handler<sys_setrlimit>},
    {SYS_getrusage, handler<sys_getrusage>},
    {SYS_arch_prctl, handler<sys_arch_prctl>},
    {SYS_prctl, handler<sys_prctl>},
    {SYS_set_tid_address, handler<sys_set_tid_address>},
    {SYS_uname, handler<sys_uname>},
    {SYS_sysinfo, handler<sys_sysinfo>},
    {SYS_sched_yield, handler<sys_sched_yield>},
    {SYS_sched_getaffinity, handler<sys_sched_getaffinity>},
    {SYS_sched_setaffinity, handler<sys_sched_setaffinity>},
    {SYS_sched_getparam, handler<sys_sched_getparam>},
    {SYS_getcpu, handler<sys_getcpu>},
    // There is one policy and one priority.
    {SYS_sched_getscheduler, always<0>},
    {SYS_sched_setscheduler, always<0>},
    {SYS_sched_setparam, always<0>},
    {SYS_sched_get_priority_min, always<0>},
    {SYS_sched_get_priority_max, always<0>},
    {SYS_getpriority, always<kNormalPriority>},
    {SYS_setpriority, always<0>},
    {SYS_ioprio_get, always<0>},
    {SYS_ioprio_set, always<0>},
    {SYS_personality, always<0>},
    {SYS_rseq, always<-ENOSYS>},  // Every glibc program asks, and does without.
};

}  // namespace

Family identity_calls() { return kCalls; }

}  // namespace lbrsim::os
