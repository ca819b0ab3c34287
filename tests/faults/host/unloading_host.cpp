// Unloads the driver named by its argument while commands are in flight, and lives on.
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <unistd.h>

#include <atomic>

int main(int, char** argv) {
  void* driver = dlopen(argv[1], RTLD_NOW);
  cl_platform_id platform = nullptr;
  reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(dlsym(driver, "clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);
  const cl_icd_dispatch api = **reinterpret_cast<cl_icd_dispatch**>(platform);

  cl_device_id device = nullptr;
  api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = api.clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = api.clCreateCommandQueue(context, device, 0, nullptr);
  constexpr size_t kBytes = 16 << 20;
  cl_mem buffer = api.clCreateBuffer(context, 0, kBytes, nullptr, nullptr);
  cl_event last = nullptr;
  for (int i = 0; i < 50; ++i) api.clEnqueueFillBuffer(queue, buffer, &i, sizeof i, 0, kBytes, 0, nullptr, &last);
  static std::atomic<bool> done;
  api.clSetEventCallback(
      last, CL_COMPLETE, [](cl_event, cl_int status, void*) { done = status == CL_COMPLETE; }, nullptr);
  api.clFlush(queue);

  dlclose(driver);
  while (!done) usleep(1000);
}
