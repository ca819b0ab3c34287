#include "runtime_shim/cpu_backend/printf_stream.h"

#include <sys/mman.h>

#include <algorithm>
#include <span>

#include "common/contract/specialization.h"
#include "common/system/text.h"
#include "runtime_shim/core/error.h"
#include "runtime_shim/core/printf_output.h"

namespace cl2cm::runtime {
namespace {

// The count of used bytes wraps, so an overflow is told by these last slots having been written.
constexpr size_t kGuardSlots = 512;
constexpr uint64_t kUnwritten = UINT64_MAX;

std::span<uint64_t> slotsOf(PrintfHeader& header) {
  return {reinterpret_cast<uint64_t*>(&header + 1), header.capacityBytes / sizeof(uint64_t)};
}

}  // namespace

PrintfStream::PrintfStream(const KernelSignature& kernel) : kernel_(kernel), bytes_(kLargeLaunchLimit) {
  // The host may have limited its address space.
  for (;; bytes_ /= 2) {
    require(bytes_ > kPrintfBytes, CL_OUT_OF_HOST_MEMORY);
    void* memory = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) continue;
    madvise(memory, bytes_, MADV_NOHUGEPAGE);
    header_ = static_cast<PrintfHeader*>(memory);
    break;
  }
  header_->capacityBytes = static_cast<uint32_t>(bytes_ - sizeof(PrintfHeader));
  std::ranges::fill(slotsOf(*header_).last(kGuardSlots), kUnwritten);
}

PrintfStream::~PrintfStream() { munmap(header_, bytes_); }

void PrintfStream::print() {
  const std::span<uint64_t> slots = slotsOf(*header_);
  if (heldBytes() > slots.size_bytes() || std::ranges::count(slots.last(kGuardSlots), kUnwritten) != kGuardSlots) {
    throw Error{CL_OUT_OF_RESOURCES, "a single group of work-items of kernel " + kernel_.name + " passed more than " +
                                         support::formatBytes(bytes_) + " to printf"};
  }
  printRecords(kernel_, slots.first(heldBytes() / sizeof(uint64_t)));
  header_->usedBytes = 0;
}

}  // namespace cl2cm::runtime
