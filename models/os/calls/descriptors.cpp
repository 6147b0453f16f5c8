// Making, copying and controlling descriptors, and locks on files.
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "models/os/calls/call.hpp"

namespace lbrsim::os {
namespace {

i64 sys_close(Call& call, int fd) {
  call.process.descriptors->close(fd);
  return 0;
}

i64 sys_close_range(Call& call, unsigned first, unsigned last, unsigned flags) {
  require(first <= last && (flags & ~(CLOSE_RANGE_CLOEXEC | CLOSE_RANGE_UNSHARE)) == 0, EINVAL);
  DescriptorTable& table = *call.process.descriptors;
  for (const auto& [fd, entry] : std::map(table.entries())) {
    if (static_cast<unsigned>(fd) < first || static_cast<unsigned>(fd) > last) continue;
    if ((flags & CLOSE_RANGE_CLOEXEC) != 0) {
      table.at(fd).close_on_exec = true;
    } else {
      table.close(fd);
    }
  }
  return 0;
}

i64 sys_dup(Call& call, File& file) { return call.add_descriptor(file.shared_from_this(), 0); }

i64 sys_dup3(Call& call, int from, int to, int flags) {
  require(from != to && (flags & ~O_CLOEXEC) == 0, EINVAL);
  require(static_cast<u64>(to) < call.process.limits[RLIMIT_NOFILE].rlim_cur, EBADF);
  call.process.descriptors->set(to, {call.file(from).shared_from_this(), flags != 0});
  return to;
}

i64 sys_dup2(Call& call, int from, int to) {
  call.file(from);
  return from == to ? to : sys_dup3(call, from, to, 0);
}

i64 sys_pipe2(Call& call, Pointer<std::array<int, 2>> out, int flags) {
  int ends[2];
  checked(pipe2(ends, flags | O_CLOEXEC | O_NONBLOCK));
  call.add_descriptor_pair(std::make_shared<File>(ends[0], Peer::guest, flags),
                           std::make_shared<File>(ends[1], Peer::guest, flags), flags, out);
  return 0;
}

i64 sys_pipe(Call& call, Pointer<std::array<int, 2>> out) { return sys_pipe2(call, out, 0); }

i64 sys_eventfd2(Call& call, unsigned value, int flags) {
  const int fd = eventfd(value, flags | EFD_CLOEXEC | EFD_NONBLOCK);
  return call.add_descriptor(std::make_shared<File>(fd, Peer::guest, flags), flags);
}

i64 sys_eventfd(Call& call, unsigned value) { return sys_eventfd2(call, value, 0); }

i64 sys_memfd_create(Call& call, const Path& name, unsigned flags) {
  require((flags & MFD_HUGETLB) == 0, EINVAL);
  return call.add_descriptor(std::make_shared<File>(memfd_create(name.text.c_str(), flags)),
                             (flags & MFD_CLOEXEC) != 0 ? O_CLOEXEC : 0);
}

i64 sys_inotify_init1(Call& call, int flags) {
  const int fd = inotify_init1(flags | IN_CLOEXEC | IN_NONBLOCK);
  return call.add_descriptor(std::make_shared<File>(fd, Peer::outside, flags), flags);
}

i64 sys_inotify_init(Call& call) { return sys_inotify_init1(call, 0); }

i64 sys_inotify_add_watch(Call& call, File& file, const Path& path, u32 mask) {
  const Location location =
      call.locate(AT_FDCWD, path, (mask & IN_DONT_FOLLOW) != 0 ? LastLink::keep : LastLink::follow);
  return checked(inotify_add_watch(file.fd, location.to_change(), mask));
}

// For calls whose other arguments are all plain numbers.
template <long Number>
i64 sys_on_file(Call&, File& file, u64 first, u64 second, u64 third) {
  return checked(syscall(Number, file.fd, first, second, third));
}

// The host cannot wait for a lock without blocking every task, so each look is another attempt.
i64 take_lock(Call& call, bool may_wait, const std::function<int()>& attempt) {
  if (attempt() == 0) return 0;
  require(may_wait && errno == EAGAIN, errno);
  call.wait({"a lock on a file", [attempt] { return attempt() == 0 || errno != EAGAIN; }, true});
}

i64 sys_flock(Call& call, File& file, int operation) {
  return take_lock(call, (operation & LOCK_NB) == 0, [kept = file.shared_from_this(), operation] {
    return flock(kept->fd, operation | LOCK_NB);
  });
}

i64 lock_record(Call& call, File& file, int command, Pointer<struct flock> argument) {
  require(file.type == S_IFREG || file.type == S_IFDIR, EINVAL);
  struct flock lock = argument.read();
  File* holder = &file;
  if (command == F_GETLK || command == F_SETLK || command == F_SETLKW) {
    const int unfit_mode = lock.l_type == F_WRLCK ? O_RDONLY : O_WRONLY;
    require(
        command == F_GETLK || lock.l_type == F_UNLCK || (file.flags() & O_ACCMODE) != unfit_mode,
        EBADF);
    holder = &call.process.descriptors->lock_holder(file);
    if (lock.l_whence == SEEK_CUR) lseek(holder->fd, lseek(file.fd, 0, SEEK_CUR), SEEK_SET);
    lock.l_pid = 0;
  }
  if (command == F_GETLK || command == F_OFD_GETLK) {
    checked(fcntl(holder->fd, F_OFD_GETLK, &lock));
    argument.write(lock);
    return 0;
  }
  return take_lock(
      call, command == F_SETLKW || command == F_OFD_SETLKW,
      [kept = holder->shared_from_this(), lock] { return fcntl(kept->fd, F_OFD_SETLK, &lock); });
}

i64 set_flags(File& file, int flags) {
  const int host_flags = checked(fcntl(file.fd, F_GETFL));
  checked(fcntl(file.fd, F_SETFL, (host_flags & ~O_APPEND) | (flags & O_APPEND)));
  file.nonblocking = (flags & O_NONBLOCK) != 0;
  return 0;
}

i64 sys_fcntl(Call& call, int fd, int command, u64 argument) {
  DescriptorTable::Entry& entry = call.process.descriptors->at(fd);
  File& file = *entry.file;
  const auto number = static_cast<int>(argument);
  switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
      require(static_cast<u64>(number) < call.process.limits[RLIMIT_NOFILE].rlim_cur, EINVAL);
      return call.add_descriptor(entry.file, command == F_DUPFD ? 0 : O_CLOEXEC, number);
    case F_GETFD: return entry.close_on_exec ? FD_CLOEXEC : 0;
    case F_SETFD: entry.close_on_exec = (number & FD_CLOEXEC) != 0; return 0;
    case F_GETFL: return file.flags();
    case F_SETFL: return set_flags(file, number);
    case F_GETLK:
    case F_SETLK:
    case F_SETLKW:
    case F_OFD_GETLK:
    case F_OFD_SETLK:
    case F_OFD_SETLKW: return lock_record(call, file, command, {call.memory, argument});
    case F_GETPIPE_SZ:
    case F_SETPIPE_SZ:
    case F_GET_SEALS:
    case F_ADD_SEALS: return checked(fcntl(file.fd, command, std::min(number, 1 << 20)));
    default: fail(EINVAL);
  }
}

// The requests that go to the host: those whose argument is a number, or plain data of known size.
struct HostRequest {
  unsigned number;
  unsigned bytes_in;
  unsigned bytes_out;
};

constexpr unsigned kTermiosBytes = 36;
constexpr HostRequest kHostRequests[] = {
    {TCGETS, 0, kTermiosBytes},
    {TCSETS, kTermiosBytes, 0},
    {TCSETSW, kTermiosBytes, 0},
    {TCSETSF, kTermiosBytes, 0},
    {TCFLSH, 0, 0},
    {TCSBRK, 0, 0},
    {TIOCGWINSZ, 0, sizeof(winsize)},
    {TIOCSWINSZ, sizeof(winsize), 0},
    {TIOCGPTN, 0, sizeof(int)},
    {TIOCSPTLCK, sizeof(int), 0},
    {FIONREAD, 0, sizeof(int)},
};

i64 pass_to_host(Call& call, const File& file, unsigned number, u64 argument) {
  for (const HostRequest& request : kHostRequests) {
    if (request.number != number) continue;
    if (request.bytes_in + request.bytes_out == 0) {
      return checked(ioctl(file.fd, number, argument & 0xFF));
    }
    std::array<char, kTermiosBytes> data{};
    call.memory.read(argument, data.data(), request.bytes_in);
    checked(ioctl(file.fd, number, data.data()));
    call.memory.write(argument, data.data(), request.bytes_out);
    return 0;
  }
  fail(ENOTTY);
}

i64 sys_ioctl(Call& call, int fd, unsigned request, Pointer<int> argument) {
  DescriptorTable::Entry& entry = call.process.descriptors->at(fd);
  switch (request) {
    case FIOCLEX:
    case FIONCLEX: entry.close_on_exec = request == FIOCLEX; return 0;
    case FIONBIO: entry.file->nonblocking = argument.read() != 0; return 0;
    // Every guest is in the foreground.
    case TIOCGPGRP:
    case TIOCSPGRP:
    case TIOCSCTTY:
      require(isatty(entry.file->fd) == 1, ENOTTY);
      if (request == TIOCGPGRP) argument.write(static_cast<int>(call.process.group));
      return 0;
    default: return pass_to_host(call, *entry.file, request, argument.address);
  }
}

constexpr SystemCall kCalls[] = {
    {SYS_close, handler<sys_close>},
    {SYS_close_range, handler<sys_close_range>},
    {SYS_dup, handler<sys_dup>},
    {SYS_dup2, handler<sys_dup2>},
    {SYS_dup3, handler<sys_dup3>},
    {SYS_pipe, handler<sys_pipe>},
    {SYS_pipe2, handler<sys_pipe2>},
    {SYS_eventfd, handler<sys_eventfd>},
    {SYS_eventfd2, handler<sys_eventfd2>},
    {SYS_memfd_create, handler<sys_memfd_create>},
    {SYS_inotify_init, handler<sys_inotify_init>},
    {SYS_inotify_init1, handler<sys_inotify_init1>},
    {SYS_inotify_add_watch, handler<sys_inotify_add_watch>},
    {SYS_inotify_rm_watch, handler<sys_on_file<SYS_inotify_rm_watch>>},
    {SYS_lseek, handler<sys_on_file<SYS_lseek>>},
    {SYS_ftruncate, handler<sys_on_file<SYS_ftruncate>>},
    {SYS_fallocate, handler<sys_on_file<SYS_fallocate>>},
    {SYS_fadvise64, handler<sys_on_file<SYS_fadvise64>>},
    {SYS_readahead, handler<sys_on_file<SYS_readahead>>},
    {SYS_fsync, handler<sys_on_file<SYS_fsync>>},
    {SYS_fdatasync, handler<sys_on_file<SYS_fdatasync>>},
    {SYS_sync_file_range, handler<sys_on_file<SYS_sync_file_range>>},
    {SYS_syncfs, handler<sys_on_file<SYS_fsync>>},
    {SYS_sync, always<0>},
    {SYS_flock, handler<sys_flock>},
    {SYS_fcntl, handler<sys_fcntl>},
    {SYS_ioctl, handler<sys_ioctl>},
};

}  // namespace

Family descriptor_calls() { return kCalls; }

}  // namespace lbrsim::os
