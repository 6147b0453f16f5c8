#include "isa/memory/physical_memory.hpp"

#include <sys/mman.h>

#include <cerrno>

#include "common/error.hpp"

namespace lbrsim::isa {

PhysicalMemory::PhysicalMemory(u64 size) : size_(size) {
  void* bytes = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bytes == MAP_FAILED) {
    throw Error("cannot reserve " + std::to_string(size >> 20) +
                " MB of address space for memory.size: " + std::strerror(errno));
  }
  bytes_ = static_cast<u8*>(bytes);
}

PhysicalMemory::~PhysicalMemory() { munmap(bytes_, size_); }

}  // namespace lbrsim::isa
