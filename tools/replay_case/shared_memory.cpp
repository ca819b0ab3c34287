#include "tools/replay_case/shared_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace cl2cm::diff {
namespace {

[[noreturn]] void fail() { throw std::system_error(errno, std::generic_category(), "cannot share a launch's memory"); }

template <typename Byte, typename Call>
void transfer(Call call, int file, uint64_t offset, Byte* bytes, uint64_t size) {
  for (uint64_t done = 0; done < size;) {
    const ssize_t count = call(file, bytes + done, size - done, static_cast<off_t>(offset + done));
    if (count == 0) errno = EIO;
    if (count <= 0 && errno != EINTR) fail();
    if (count > 0) done += count;
  }
}

}  // namespace

SharedMemory::SharedMemory(uint64_t size) : file_(memfd_create("cl2cm launch", MFD_CLOEXEC)) {
  if (!file_) fail();
  reserve(size);
}

SharedMemory::SharedMemory(support::Descriptor file, Writes writes) : file_(std::move(file)) {
  const off_t size = lseek(file_.get(), 0, SEEK_END);
  if (size < 0) fail();
  map(size, writes);
}

SharedMemory::~SharedMemory() {
  if (data_) munmap(data_, size_);
}

void SharedMemory::reserve(uint64_t size) {
  if (size <= size_) return;
  if (ftruncate(file_.get(), static_cast<off_t>(size)) != 0) fail();
  map(size, Writes::Shared);
}

void SharedMemory::map(uint64_t size, Writes writes) {
  const int flags = MAP_NORESERVE | (writes == Writes::Shared ? MAP_SHARED : MAP_PRIVATE);
  void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, file_.get(), 0);
  if (mapped == MAP_FAILED) fail();
  if (data_) munmap(data_, size_);
  data_ = static_cast<char*>(mapped);
  size_ = size;
}

void SharedMemory::prepare(uint64_t offset, uint64_t size) const {
  const uint64_t before = offset % sysconf(_SC_PAGESIZE);
  madvise(data_ + offset - before, size + before, MADV_POPULATE_READ);
}

void writeAt(int file, uint64_t offset, std::string_view bytes) {
  transfer(pwrite, file, offset, bytes.data(), bytes.size());
}

void readAt(int file, uint64_t offset, char* bytes, uint64_t size) { transfer(pread, file, offset, bytes, size); }

}  // namespace cl2cm::diff
