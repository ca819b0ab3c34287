#include "runtime_shim/probe/self_test.h"

#include <algorithm>

#include "runtime_shim/core/error.h"

namespace cl2cm::runtime {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr int32_t kWidth = 128;
constexpr int32_t kHeight = 40;
constexpr std::array<uint32_t, 3> kLocalSize{64, 2, 1};

// Between them: media and block I/O with edges, gathers under divergence, floats, SLM, barriers and atomics.
// Every result is exact, so that the two devices must agree bit for bit.
constexpr const char* kSource = R"(
kernel void stencil(global const uchar* in, global uchar* out, int width) {
  int x = get_global_id(0), y = get_global_id(1);
  int left = max(x - 1, 0), up = max(y - 1, 0);
  out[y * width + x] = (in[y * width + left] + in[up * width + x] + 2 * in[y * width + x]) >> 2;
}
kernel void divergence(global const uchar* in, global float* out, int width) {
  int i = get_global_id(1) * width + get_global_id(0);
  float sum = 0;
  for (int step = in[i] & 7; step > 0; step--) sum += in[(i * step) % width] * 0.25f;
  if (sum > 20) out[i] = sum;
}
kernel void groups(global const uchar* in, global int* out, int width) {
  local int shared[128];
  int id = get_local_id(1) * 64 + get_local_id(0);
  shared[id] = in[get_global_id(1) * width + get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(out + shared[127 - id], id);
}
)";

struct alignas(kPageBytes) TestMemory {
  std::array<std::byte, kWidth * kHeight * 4 + kPageBytes> bytes{};
};

std::unique_ptr<TestMemory> run(Backend& backend, const BuiltProgram& program, const KernelSignature& kernel) {
  const auto input = std::make_unique<TestMemory>();
  auto output = std::make_unique<TestMemory>();
  uint32_t state = 1;
  for (std::byte& value : input->bytes) value = static_cast<std::byte>((state = state * 1664525 + 1013904223) >> 24);

  struct Lent {
    Lent(Backend& owner, TestMemory& memory) : backend(owner), allocation{memory.bytes.data(), kWidth * kHeight * 4} {}
    ~Lent() {
      if (allocation.deviceState != nullptr) backend.releaseMemory(allocation);
    }
    LaunchArg arg() { return {.allocation = &allocation, .size = allocation.size}; }
    Backend& backend;
    Allocation allocation;
  } in(backend, *input), out(backend, *output);

  Specialization specialization{.args = {{.aliasClass = 0}, {.aliasClass = 1}, {.aliasClass = 2}}};
  if (kernel.observesGroup) specialization.localSize = kLocalSize;
  const LaunchArg args[] = {in.arg(), out.arg(), {.value = &kWidth, .size = sizeof kWidth}};
  backend.load(program, kernel, specialization)
      ->run({.program = &program,
             .signature = &kernel,
             .specialization = &specialization,
             .workDim = 2,
             .globalSize = {kWidth, kHeight, 1},
             .localSize = kLocalSize,
             .localSizeGiven = true,
             .args = args});
  if (out.allocation.deviceState != nullptr) backend.syncToHost(out.allocation, false);
  return output;
}

}  // namespace

std::string selfTest(CodeStore& code, Backend& device, Backend& cpu) {
  const auto program = code.tryBuild({.units = {{.source = kSource}}, .features = device.info().features});
  if (program->result.status != BuildStatus::Success) throw Error{CL_BUILD_PROGRAM_FAILURE, program->result.log};
  for (const KernelSignature& kernel : program->result.kernels) {
    const std::unique_ptr<TestMemory> expected = run(cpu, *program, kernel);
    const std::unique_ptr<TestMemory> actual = run(device, *program, kernel);
    const auto difference = std::ranges::mismatch(expected->bytes, actual->bytes).in1;
    if (difference == expected->bytes.end()) continue;
    return "kernel " + kernel.name + " differs from the CPU at byte " +
           std::to_string(difference - expected->bytes.begin());
  }
  return "";
}

}  // namespace cl2cm::runtime
