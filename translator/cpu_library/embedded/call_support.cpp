// Picks a kernel's variant and runs it, inside an ahead-of-time library. It may call the C library and nothing else.
#include <alloca.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdlib>

#include "common/contract/cpu_kernel_abi.h"
#include "common/contract/specialization.h"
#include "translator/cpu_library/call_table.h"
#include "translator/cpu_library/call_types.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace cl2cm::library {
namespace {

constexpr uint64_t kMaxThreads = 256;
constexpr uint64_t kItemsPerThread = 16384;
constexpr uint64_t kStepsPerThread = 8;

static_assert(offsetof(cl2cm_image, slice_pitch) == offsetof(CpuImage, slicePitch));

#if defined(__x86_64__)
bool hasBits(uint32_t leaf, int word, uint32_t bits) {
  uint32_t words[4] = {};
  __get_cpuid_count(leaf, 0, &words[0], &words[1], &words[2], &words[3]);
  return (words[word] & bits) == bits;
}

// __builtin_cpu_supports would need the compiler's own run-time library.
uint32_t probeLevel() {
  constexpr uint32_t kExtended = 0x80000001;
  if (!hasBits(1, 2, bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT)) return 1;
  if (!hasBits(1, 2, bit_AVX | bit_FMA | bit_F16C | bit_MOVBE | bit_OSXSAVE) ||
      !hasBits(7, 1, bit_AVX2 | bit_BMI | bit_BMI2) || !hasBits(kExtended, 2, bit_LZCNT)) {
    return 2;
  }
  uint32_t savedRegisters = 0;
  asm volatile("xgetbv" : "=a"(savedRegisters) : "c"(0) : "edx");
  if ((savedRegisters & 0x06) != 0x06) return 2;
  const bool hasAvx512 = hasBits(7, 1, bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL);
  return hasAvx512 && (savedRegisters & 0xe0) == 0xe0 ? 4 : 3;
}
#else
uint32_t probeLevel() { return 1; }
#endif

uint32_t cpuLevel() {
  static constinit std::atomic<uint32_t> level;
  if (level == 0) level = probeLevel();
  return level;
}

// A library names no symbol versions, and the oldest sched_getaffinity has other parameters.
uint64_t usableCpus() {
  uint64_t mask[16] = {};
  syscall(SYS_sched_getaffinity, 0, sizeof mask, mask);
  uint64_t count = 0;
  for (const uint64_t word : mask) count += std::popcount(word);
  return count;
}

uint64_t orOne(uint64_t value) { return value ? value : 1; }

const cl2cm_image& imageIn(uint64_t slot) { return *reinterpret_cast<const cl2cm_image*>(slot); }

const void* memoryOf(const ArgRow& arg, uint64_t slot) {
  if (arg.passing == Passing::Image) return imageIn(slot).data;
  return arg.passing == Passing::Buffer ? reinterpret_cast<const void*>(slot) : nullptr;
}

bool fitsRange(const VariantRow& variant, const cl2cm_range& range) {
  if (range.general && !(variant.allowsLarge && variant.allowsOverlap)) return false;
  for (int i = 0; i < 3; ++i) {
    const uint64_t global = orOne(range.global[i]);
    const uint64_t local = variant.localSize[i];
    if (range.offset[i] && !variant.allowsOffset) return false;
    if (global + range.offset[i] >= kLargeLaunchLimit && !variant.allowsLarge) return false;
    if (local && (global % local || (range.local[0] && orOne(range.local[i]) != local))) return false;
  }
  return true;
}

bool fitsArgument(const ArgRow& arg, uint64_t slot) {
  switch (arg.passing) {
    case Passing::Scalar: return !arg.hasValue || arg.value == static_cast<int64_t>(slot);
    case Passing::Sampler: return arg.sampler == slot;
    case Passing::LocalSize: return arg.localBytes >= slot;
    case Passing::Image:
      return arg.channelOrder == imageIn(slot).channel_order && arg.channelType == imageIn(slot).channel_type;
    default: return true;
  }
}

bool fitsArguments(const ArgRow* args, const uint64_t* slots, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) {
    if (!fitsArgument(args[i], slots[i])) return false;
    const void* memory = memoryOf(args[i], slots[i]);
    for (uint32_t j = 0; memory && j < i; ++j) {
      if (memoryOf(args[j], slots[j]) == memory && args[j].aliasClass != args[i].aliasClass) return false;
    }
  }
  return true;
}

struct Job {
  const CpuKernel& code;
  CpuLaunch launch;
  uint64_t units = 1;
  uint64_t step = 1;
  std::atomic<uint64_t> next = 0;
};

// A thread that gets no scratch memory leaves the work to the others.
void* work(void* argument) {
  Job& job = *static_cast<Job*>(argument);
  const uint64_t lines = (job.code.scratchBytes + kCpuScratchAlignment - 1) / kCpuScratchAlignment;
  void* scratch = lines ? aligned_alloc(kCpuScratchAlignment, (lines + 1) * kCpuScratchAlignment) : nullptr;
  if (lines && !scratch) return nullptr;
  for (uint64_t begin = 0; (begin = job.next.fetch_add(job.step)) < job.units;) {
    job.code.run(&job.launch, begin, std::min(begin + job.step, job.units), scratch);
  }
  free(scratch);
  return nullptr;
}

int run(const CpuKernel& code, const cl2cm_range& range, void* const* addresses) {
  Job job{code, {addresses}};
  uint64_t items = 1;
  for (int i = 0; i < 3; ++i) {
    if (range.global[i]) job.launch.workDim = i + 1;
    job.launch.globalSize[i] = orOne(range.global[i]);
    job.launch.globalOffset[i] = range.offset[i];
    job.launch.unitCount[i] = (job.launch.globalSize[i] - 1) / code.unitSize[i] + 1;
    job.units *= job.launch.unitCount[i];
    if (__builtin_mul_overflow(items, job.launch.globalSize[i], &items)) return CL2CM_INVALID_RANGE;
  }
  uint64_t wanted = range.threads;
  if (!wanted && items >= 2 * kItemsPerThread) wanted = std::min(usableCpus(), items / kItemsPerThread);
  wanted = std::min({orOne(wanted), job.units, kMaxThreads});
  job.step = wanted == 1 ? job.units : orOne(job.units / (wanted * kStepsPerThread));

  pthread_t threads[kMaxThreads];
  uint64_t started = 0;
  while (started + 1 < wanted && pthread_create(&threads[started], nullptr, work, &job) == 0) ++started;
  work(&job);
  while (started) pthread_join(threads[--started], nullptr);
  return job.next >= job.units ? CL2CM_SUCCESS : CL2CM_OUT_OF_MEMORY;
}

bool isValid(const cl2cm_range* range) {
  if (!range || !range->global[0] || (range->global[2] && !range->global[1])) return false;
  for (int i = 0; i < 3; ++i) {
    if (orOne(range->global[i]) % orOne(range->local[i])) return false;
  }
  return true;
}

}  // namespace

extern "C" int cl2cmCall(const cl2cm_range* range, uint64_t* slots, uint32_t argCount, const CpuKernel* const* codes,
                         const VariantRow* variants, const ArgRow* args, uint32_t variantCount) {
  if (!isValid(range)) return CL2CM_INVALID_RANGE;
  auto* addresses = static_cast<void**>(alloca((argCount + 1) * sizeof(void*)));
  for (uint32_t i = 0; i < argCount; ++i) {
    addresses[i] = args[i].passing == Passing::Scalar ? &slots[i] : reinterpret_cast<void*>(slots[i]);
  }
  uint64_t printfBufferWithoutRoom[32] = {};
  addresses[argCount] = printfBufferWithoutRoom;

  int result = CL2CM_UNSUPPORTED_CPU;
  for (uint32_t i = 0; i < variantCount; ++i, args += argCount) {
    if (variants[i].level > cpuLevel()) continue;
    if (fitsRange(variants[i], *range) && fitsArguments(args, slots, argCount))
      return run(*codes[i], *range, addresses);
    result = CL2CM_NO_VARIANT;
  }
  return result;
}

}  // namespace cl2cm::library
