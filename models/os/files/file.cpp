#include "models/os/files/file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <climits>

#include "models/os/errno.hpp"

namespace lbrsim::os {

File::File(int host_result, Peer other_end, int guest_flags)
    : fd(checked(host_result)), peer(other_end), nonblocking((guest_flags & O_NONBLOCK) != 0) {
  const struct stat found = status();
  inode = {found.st_dev, found.st_ino};
  type = found.st_mode & S_IFMT;
  if (type == S_IFREG || type == S_IFDIR || type == S_IFBLK) peer = Peer::nobody;
}

File::~File() { ::close(fd); }

struct stat File::status() const {
  struct stat found {};
  fstat(fd, &found);
  return found;
}

int File::flags() const {
  return (checked(fcntl(fd, F_GETFL)) & ~O_NONBLOCK) | (nonblocking ? O_NONBLOCK : 0);
}

bool File::is_ready(short events, int milliseconds) const {
  pollfd request{fd, events, 0};
  return poll(&request, 1, milliseconds) > 0;
}

std::string File::read_at(u64 offset, u64 size) const {
  std::string bytes(size, '\0');
  bytes.resize(checked(pread(fd, bytes.data(), size, static_cast<off_t>(offset))));
  return bytes;
}

std::string File::host_path() const { return "/proc/self/fd/" + std::to_string(fd); }

std::string File::path() const {
  return proc_path ? "/proc" + *proc_path : read_host_link(host_path());
}

FilePtr make_memory_file(const char* name, std::string_view contents) {
  auto file = std::make_shared<File>(memfd_create(name, MFD_CLOEXEC));
  require(checked(pwrite(file->fd, contents.data(), contents.size(), 0)) == std::ssize(contents),
          EFBIG);
  return file;
}

std::string read_host_link(const std::string& path) {
  std::string target(PATH_MAX, '\0');
  target.resize(checked(readlink(path.c_str(), target.data(), target.size())));
  return target;
}

DescriptorTable::Entry& DescriptorTable::at(int fd) {
  const auto found = entries_.find(fd);
  require(found != entries_.end(), EBADF);
  return found->second;
}

void DescriptorTable::close(int fd) {
  lock_holders_.erase(at(fd).file->inode);
  entries_.erase(fd);
}

int DescriptorTable::first_free(int lowest, u64 limit) const {
  int fd = lowest;
  for (auto used = entries_.lower_bound(fd); used != entries_.end() && used->first == fd; ++used) {
    ++fd;
  }
  require(static_cast<u64>(fd) < limit, EMFILE);
  return fd;
}

void DescriptorTable::set(int fd, Entry entry) {
  if (entries_.contains(fd)) close(fd);
  entries_[fd] = std::move(entry);
}

void DescriptorTable::close_for_exec() {
  for (const auto& [fd, entry] : std::map(entries_)) {
    if (entry.close_on_exec) close(fd);
  }
}

std::shared_ptr<DescriptorTable> DescriptorTable::copy() const {
  auto table = std::make_shared<DescriptorTable>();
  table->entries_ = entries_;
  return table;
}

File& DescriptorTable::lock_holder(const File& file) {
  if (!lock_holders_.contains(file.inode)) {
    const auto reopen = [&](int mode) {
      return open(file.host_path().c_str(), mode | O_CLOEXEC | O_NONBLOCK);
    };
    const int fd = reopen(O_RDWR);
    auto holder = std::make_shared<File>(fd >= 0 ? fd : reopen(file.flags() & O_ACCMODE));
    lock_holders_[file.inode] = std::move(holder);
  }
  return *lock_holders_[file.inode];
}

}  // namespace lbrsim::os
