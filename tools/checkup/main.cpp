// cl2cm-checkup: see kernels.h.
#include <CL/cl.h>
#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <stdexcept>
#include <vector>

#include "common/contract/cl_names.h"
#include "common/system/hash.h"
#include "tools/checkup/kernels.h"

namespace cl2cm::checkup {
namespace {

constexpr int kLaunches = 3;

void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw std::runtime_error(call + (" failed with " + errorName(status)));
}

// The objects last until the process ends.
template <typename Create, typename... Arguments>
auto make(const char* call, Create create, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto object = create(arguments..., &status);
  check(status, call);
  return object;
}

template <typename Get, typename... Arguments>
std::string textOf(Get get, Arguments... arguments) {
  size_t size = 0;
  get(arguments..., 0, nullptr, &size);
  std::string text(size, '\0');
  get(arguments..., size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

// Of the vendors' GPUs it prefers Intel's, and then a discrete one, as the back ends do.
cl_device_id findDevice(bool ours) {
  cl_platform_id platforms[32];
  cl_uint platformCount = 0;
  if (clGetPlatformIDs(std::size(platforms), platforms, &platformCount) != CL_SUCCESS) return nullptr;
  cl_device_id best = nullptr;
  int bestRank = -1;
  for (size_t p = 0; p < std::min<size_t>(platformCount, std::size(platforms)); ++p) {
    cl_device_id devices[32];
    cl_uint count = 0;
    if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_GPU, std::size(devices), devices, &count) != CL_SUCCESS) continue;
    for (size_t d = 0; d < std::min<size_t>(count, std::size(devices)); ++d) {
      cl_uint vendor = 0;
      cl_bool isIntegrated = CL_TRUE;
      clGetDeviceInfo(devices[d], CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, nullptr);
      clGetDeviceInfo(devices[d], CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof isIntegrated, &isIntegrated, nullptr);
      const int rank = 2 * (vendor == 0x8086) + (isIntegrated == CL_FALSE);
      if (textOf(clGetDeviceInfo, devices[d], CL_DEVICE_NAME).starts_with("cl2cm") != ours || rank <= bestRank)
        continue;
      best = devices[d];
      bestRank = rank;
    }
  }
  return best;
}

cl_kernel build(cl_context context, cl_device_id device, const CheckupKernel& kernel) {
  const std::string source = fmt::format("{}{}\n}}\n", kCheckupPrologue, kernel.body);
  const char* text = source.c_str();
  const cl_program program = make("clCreateProgramWithSource", clCreateProgramWithSource, context, 1, &text, nullptr);
  if (clBuildProgram(program, 1, &device, "", nullptr, nullptr) != CL_SUCCESS)
    throw std::runtime_error("the build failed: " +
                             textOf(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG));
  return make("clCreateKernel", clCreateKernel, program, "k");
}

void measure(cl_device_id device, const CheckupKernel& source, int side) {
  const cl_context context = make("clCreateContext", clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  const auto queue = make("clCreateCommandQueue", clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
  const cl_kernel kernel = build(context, device, source);
  const size_t global[] = {static_cast<size_t>(side), static_cast<size_t>(side)};
  const size_t local[] = {16, 16};
  std::string bytes(global[0] * global[1] * sizeof(cl_uint), '\0');
  const auto setBuffer = [&](cl_uint index) {
    const cl_mem buffer =
        make("clCreateBuffer", clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data());
    check(clSetKernelArg(kernel, index, sizeof buffer, static_cast<const void*>(&buffer)), "clSetKernelArg");
    return buffer;
  };
  const cl_mem out = setBuffer(1);
  std::ranges::generate(bytes, std::mt19937());
  setBuffer(0);
  check(clSetKernelArg(kernel, 2, sizeof side, &side), "clSetKernelArg");

  cl_ulong fastest = UINT64_MAX;
  for (int launch = 0; launch < kLaunches; ++launch) {
    cl_event event = nullptr;
    check(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, global, local, 0, nullptr, &event),
          "clEnqueueNDRangeKernel");
    check(clWaitForEvents(1, &event), "clWaitForEvents");
    const auto time = [&](cl_profiling_info name) {
      cl_ulong value = 0;
      check(clGetEventProfilingInfo(event, name, sizeof value, &value, nullptr), "clGetEventProfilingInfo");
      return value;
    };
    fastest = std::min(fastest, time(CL_PROFILING_COMMAND_END) - time(CL_PROFILING_COMMAND_START));
  }
  check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr),
        "clEnqueueReadBuffer");
  fmt::print("{}, driver {}\n{}\n{}\n", textOf(clGetDeviceInfo, device, CL_DEVICE_NAME),
             textOf(clGetDeviceInfo, device, CL_DRIVER_VERSION), support::hashHex({bytes}), fastest);
}

}  // namespace
}  // namespace cl2cm::checkup

int main(int argc, char** argv) try {
  using namespace cl2cm::checkup;
  if (argc != 4) return 2;
  const CheckupKernel* kernel = std::ranges::find(kCheckupKernels, argv[1], &CheckupKernel::name);
  if (kernel == std::end(kCheckupKernels)) return 2;
  const cl_device_id device = findDevice(std::string_view(argv[3]) == "ours");
  if (device == nullptr) return kNoCheckupDevice;
  measure(device, *kernel, std::stoi(argv[2]));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
