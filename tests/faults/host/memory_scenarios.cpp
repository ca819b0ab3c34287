// Short memory, and load.
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <stdexcept>

#include "tests/faults/host/steps.h"

namespace cl2cm::test {
namespace {

void failedAllocations() {
  const Device device(Driver::Cl2cm);
  work(device, 1);
  const Memory index = device.buffer(Ints(1));
  const cl_kernel hungry =
      makeKernel(device, "kernel void k(global int* a) { int b[1 << 26]; b[a[0]] = 1; a[0] = b[a[0] / 2]; }", index);
  const cl_event gate = clCreateUserEvent(device.context(), nullptr);
  clEnqueueBarrierWithWaitList(device.queue(), 1, &gate, nullptr);
  check(enqueue(device, hungry, 1), "enqueue");
  rlimit saved{};
  getrlimit(RLIMIT_AS, &saved);
  const rlimit tight{std::stoul(readFile("/proc/self/statm")) * getpagesize() + (64 << 20), saved.rlim_max};
  setrlimit(RLIMIT_AS, &tight);
  clSetUserEventStatus(gate, CL_COMPLETE);
  expect(clFinish(device.queue()) == CL_MEM_OBJECT_ALLOCATION_FAILURE,
         "clFinish to report the launch without scratch memory");
  for (const size_t bytes : {1 << 30, 1 << 20, 1 << 12}) {
    std::vector<cl_mem> buffers;
    buffers.reserve(100'000);
    cl_int error = CL_SUCCESS;
    while (error == CL_SUCCESS) buffers.push_back(clCreateBuffer(device.context(), 0, bytes, nullptr, &error));
    for (const cl_mem buffer : buffers) clReleaseMemObject(buffer);
    expect(error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY, "an allocation error");
  }
  setrlimit(RLIMIT_AS, &saved);
  work(device, 1);
}

void largePrivateArrays() {
  const std::string source = R"(
    kernel void k(global int* a) {
      int values[COUNT];
      int i = get_global_id(0);
      for (int j = 0; j < COUNT; j += 4096) values[j] = i + j;
      a[i] = values[a[i]] - i;
    })";
  const Device device(Driver::Cl2cm);
  const Memory buffer = device.buffer(Ints(100, 8192));
  device.run(device.build(source, "-DCOUNT=500000"), "k", {100}, {}, {buffer});
  expect(device.read<int>(buffer) == Ints(100, 8192), "2 MB for each work-item to work");
  try {
    device.run(device.build(source, "-DCOUNT=2000000000"), "k", {100}, {}, {buffer});
  } catch (const std::runtime_error&) {
    return work(device, 1);
  }
  throw std::runtime_error("expected 8 GB for each work-item to be refused");
}

size_t residentBytes(pid_t process = getpid()) {
  malloc_trim(0);
  const std::string sizes = readFile("/proc/" + std::to_string(process) + "/statm");
  return std::stoul(sizes.substr(sizes.find(' '))) * getpagesize();
}

template <typename Step>
void expectFlatMemory(int steps, const Step& step) {
  for (int i = 0; i < steps / 10; ++i) step(i);
  const size_t before = residentBytes();
  for (int i = 0; i < steps; ++i) step(i);
  const size_t after = residentBytes();
  expect(after < before + (4 << 20), "flat memory, not " + std::to_string(before) + " to " + std::to_string(after));
}

void sparselyUsedBuffers() {
  constexpr size_t kBytes = 32 << 20;
  const Device device(Driver::Cl2cm);
  const size_t before = residentBytes();
  std::vector<Memory> buffers;
  for (int i = 0; i < 24; ++i) {
    if (i % 3 == 2) buffers.pop_back();
    buffers.emplace_back(clCreateBuffer(device.context(), 0, kBytes, nullptr, nullptr), clReleaseMemObject);
    for (const size_t offset : {size_t{0}, kBytes - sizeof before}) {
      check(clEnqueueWriteBuffer(device.queue(), buffers.back().get(), CL_TRUE, offset, sizeof before, &before, 0,
                                 nullptr, nullptr),
            "write");
    }
  }
  expect(residentBytes() < before + (4 << 20), "only the pages that were written to take memory");
}

void bufferPastFourGigabytes() {
  constexpr size_t kLast = (size_t{5} << 30) - 1;
  const Device device(Driver::Cl2cm);
  cl_ulong largest = 0;
  clGetDeviceInfo(device.id(), CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, nullptr);
  cl_int status = CL_SUCCESS;
  const Memory buffer(clCreateBuffer(device.context(), 0, kLast + 1, nullptr, &status), clReleaseMemObject);
  // A machine with little memory must say so.
  if (largest <= kLast) return expect(status == CL_INVALID_BUFFER_SIZE, "a refusal");
  const Program program =
      device.build("kernel void k(global uchar* a) { a[(get_global_id(0) + 1 << 30) - 1] += 1 + get_global_id(0); }");
  device.run(program, "k", {5}, {}, {buffer});
  for (size_t part = 1; part <= 5; ++part) {
    uint8_t value = 0;
    check(clEnqueueReadBuffer(device.queue(), buffer.get(), CL_TRUE, (part << 30) - 1, 1, &value, 0, nullptr, nullptr),
          "read");
    expect(value == part, "each gigabyte to end in its own number");
  }
}

void manyKernels() {
  constexpr int kKernels = 500;
  std::string source;
  for (int i = 0; i < kKernels; ++i)
    source += "kernel void k" + std::to_string(i) + "(global int* a) { *a += " + std::to_string(i) + "; }\n";
  const Device device(Driver::Cl2cm);
  const Program program = device.build(source);
  const Memory buffer = device.buffer(Ints(1));
  const cl_mem handle = buffer.get();
  std::vector<cl_kernel> kernels(kKernels);
  check(clCreateKernelsInProgram(program.get(), kKernels, kernels.data(), nullptr), "clCreateKernelsInProgram");
  for (const cl_kernel kernel : kernels) {
    clSetKernelArg(kernel, 0, sizeof handle, &handle);
    check(enqueue(device, kernel, 1), "enqueue");
    clReleaseKernel(kernel);
  }
  expect(device.read<int>(buffer) == Ints{kKernels * (kKernels - 1) / 2}, "each kernel to run once");
}

void manyLaunches() {
  const Device device(Driver::Cl2cm);
  const Memory buffer = device.buffer(Ints(1));
  const cl_kernel kernel = makeKernel(device, adder(1), buffer);
  expectFlatMemory(1'000'000, [&](int) {
    cl_event event = nullptr;
    check(enqueue(device, kernel, 1, &event), "enqueue");
    clReleaseEvent(event);
  });
  expect(device.read<int>(buffer) == Ints{1'100'000}, "every launch to run");
}

void manyBuilds() {
  const Device device(Driver::Cl2cm);
  const Memory buffer = device.buffer(Ints(1));
  expectFlatMemory(10'000, [&](int i) { device.run(device.build(adder(i % 10)), "k", {1}, {}, {buffer}); });
  expect(device.read<int>(buffer) == Ints{1100 * 45}, "each program's own code to run");
}

// No program repeats, so each passes through the compiler, whose memory counts too.
void manyDifferentBuilds() {
  adoptOrphans();
  const Device device(Driver::Cl2cm);
  const Memory buffer = device.buffer(Ints(1));
  size_t before = 0;
  int sum = 0;
  for (int i = 1; i <= 10'000; ++i) {
    const Program program = device.build(adder(i));
    if (i % 5 == 0) device.run(program, "k", {1}, {}, {buffer});
    sum += i % 5 == 0 ? i : 0;
    if (i % 1000 != 0) continue;
    const size_t host = residentBytes();
    const size_t compiler = residentBytes(onlyChild());
    std::fprintf(stderr, "%5d builds: host %zu KiB, compiler %zu KiB\n", i, host >> 10, compiler >> 10);
    if (before == 0) before = host + compiler;
    expect(host + compiler < before + (8 << 20), "flat memory");
  }
  expect(device.read<int>(buffer) == Ints{sum}, "each program's own code to run");
}

}  // namespace

Scenarios memoryScenarios() {
  return {
      {"sparselyUsedBuffers", sparselyUsedBuffers},
      {"failedAllocations", failedAllocations},
      {"largePrivateArrays", largePrivateArrays},
      {"bufferPastFourGigabytes", bufferPastFourGigabytes},
      {"manyKernels", manyKernels},
      {"manyLaunches", manyLaunches},
      {"manyBuilds", manyBuilds},
      {"manyDifferentBuilds", manyDifferentBuilds},
  };
}

}  // namespace cl2cm::test
