#include "tests/support/guarded_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

namespace cl2cm::test {

GuardedMemory::GuardedMemory(const Bytes& contents, bool againstEnd) {
  const size_t page = sysconf(_SC_PAGESIZE);
  const size_t guard = 16 * page;
  const size_t usable = (contents.size() + page - 1) / page * page;
  size_ = usable + 2 * guard;
  void* mapping = mmap(nullptr, size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::runtime_error("out of memory");
  mapping_ = static_cast<uint8_t*>(mapping);
  mprotect(mapping_ + guard, usable, PROT_READ | PROT_WRITE);
  data_ = mapping_ + guard + (againstEnd ? usable - contents.size() : 0);
  std::ranges::copy(contents, data_);
}

GuardedMemory::~GuardedMemory() { munmap(mapping_, size_); }

}  // namespace cl2cm::test
