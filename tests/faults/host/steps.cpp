#include "tests/faults/host/steps.h"

#include <dirent.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cstdlib>
#include <stdexcept>

namespace cl2cm::test {

void expect(bool condition, const std::string& what) {
  if (!condition) throw std::runtime_error("expected " + what);
}

std::string adder(int amount) {
  return "kernel void k(global int* a) { a[get_global_id(0)] += " + std::to_string(amount) + "; }";
}

void work(const Device& device, int amount) {
  const Memory buffer = device.buffer(Ints(kItems, 1));
  device.run(device.build(adder(amount)), "k", {kItems}, {}, {buffer});
  expect(device.read<int>(buffer) == Ints(kItems, 1 + amount), "the right sums");
}

cl_kernel makeKernel(const Device& device, const std::string& source, const Memory& memory) {
  static auto* const kernels = new std::vector<cl_kernel>;
  cl_kernel kernel = kernels->emplace_back(clCreateKernel(device.build(source).get(), "k", nullptr));
  const cl_mem handle = memory.get();
  check(clSetKernelArg(kernel, 0, sizeof handle, &handle), "clSetKernelArg");
  return kernel;
}

cl_int enqueue(const Device& device, cl_kernel kernel, size_t items, cl_event* event) {
  return clEnqueueNDRangeKernel(device.queue(), kernel, 1, nullptr, &items, nullptr, 0, nullptr, event);
}

void adoptOrphans() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

bool hasChildren() { return waitpid(-1, nullptr, WNOHANG) >= 0; }

pid_t onlyChild() {
  const std::shared_ptr<DIR> processes(opendir("/proc"), closedir);
  while (const dirent* entry = readdir(processes.get())) {
    const pid_t process = std::atoi(entry->d_name);
    siginfo_t info{};
    if (process > 0 && waitid(P_PID, process, &info, WEXITED | WNOHANG | WNOWAIT) == 0) return process;
  }
  throw std::runtime_error("expected a compiler process");
}

void compute() {
  work(Device(Driver::Cl2cm), 1);
  const std::string maps = readFile("/proc/self/maps");
  expect(maps.find("LLVM") == std::string::npos, "no LLVM in the host");
}

}  // namespace cl2cm::test
