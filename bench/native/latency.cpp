// Prints three times in milliseconds for the first OpenCL device: from the first API call to the end of the first
// launch; the median time to build and first run one more small kernel; and the median of launch plus finish.
#include <CL/cl.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

constexpr size_t kItems = 256;

void check(cl_int status) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "OpenCL error %d\n", status);
  std::exit(1);
}

template <typename Work>
double medianMilliseconds(int runs, Work work) {
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work(run);
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

class Host {
 public:
  void open() {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    cl_int status = CL_SUCCESS;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    context_ = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status);
    queue_ = clCreateCommandQueueWithProperties(context_, device, nullptr, &status);
    check(status);
    std::vector<float> zeros(kItems);
    buffer_ = clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, kItems * sizeof(float), zeros.data(), &status);
    check(status);
  }

  // Each number gives another source, which no cache has seen.
  void buildAndRun(int number) {
    const std::string source =
        "__kernel void scale(__global float* data, int count) {\n"
        "  int i = get_global_id(0);\n"
        "  if (i < count) data[i] = data[i] * 0.5f + " +
        std::to_string(number) + ";\n}\n";
    const char* text = source.c_str();
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context_, 1, &text, nullptr, &status);
    check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    kernel_ = clCreateKernel(program, "scale", &status);
    const cl_int count = kItems;
    check(clSetKernelArg(kernel_, 0, sizeof(cl_mem), static_cast<const void*>(&buffer_)));
    check(clSetKernelArg(kernel_, 1, sizeof count, &count));
    launch();
  }

  void launch() {
    check(clEnqueueNDRangeKernel(queue_, kernel_, 1, nullptr, &kItems, nullptr, 0, nullptr, nullptr));
    check(clFinish(queue_));
  }

 private:
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_mem buffer_ = nullptr;
  cl_kernel kernel_ = nullptr;
};

}  // namespace

int main() {
  Host host;
  const double first = medianMilliseconds(1, [&](int) { host.open(), host.buildAndRun(1); });
  const double further = medianMilliseconds(5, [&](int run) { host.buildAndRun(2 + run); });
  const double launch = medianMilliseconds(5000, [&](int) { host.launch(); });
  std::printf("%g %g %g\n", first, further, launch);
}
