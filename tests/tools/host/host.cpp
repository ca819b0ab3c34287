// An ordinary OpenCL host that does what its arguments say, in order:
//   options:TEXT source:FILE binary:FILE    build a program; a source may be FILE.spv
//   save:FILE                               write the program's binary
//   bytes:N                                 replace the buffer by one of that size
//   at:N                                    give later launches on the buffer a second argument, an int
//   local:N                                 set the local size of the 1-D launches
//   buffer:KERNEL                           run KERNEL(out) over 256 items, on a buffer of 4096 bytes
//   overlap:KERNEL                          run KERNEL(out, part), with the buffer's second half as a sub-buffer
//   rgba:KERNEL rg:KERNEL                   run KERNEL(image) over 16x8 pixels with padded rows
//   print                                   print the buffer's second int
//   bounce, change                          read the buffer and write it back, unchanged or not
//   other:KERNEL                            like buffer, on a second queue that waits for the last launch
//   shared:KERNEL                           run KERNEL(links, middle) on shared memory; see data/shared.cl
//   recorded:KERNEL                         like buffer, but twice through a command buffer
//   fork, abort
#include <CL/cl_ext.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "common/system/files.h"

namespace {

constexpr size_t kBytes = 4096;

void check(cl_int status, const std::string& step) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "host: %s failed with %d\n", step.c_str(), status);
  std::exit(3);
}

class Host {
 public:
  Host() {
    check(clGetPlatformIDs(1, &platform_, nullptr), "platform");
    check(clGetDeviceIDs(platform_, CL_DEVICE_TYPE_GPU, 1, &device_, nullptr), "device");
    context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, nullptr);
    queue_ = clCreateCommandQueueWithProperties(context_, device_, nullptr, nullptr);
    buffer_ = clCreateBuffer(context_, CL_MEM_READ_WRITE, kBytes, nullptr, nullptr);
  }

  cl_int perform(const std::string& action, const std::string& value) {
    if (action == "options") options_ = value;
    if (action == "local") local_ = std::stoul(value);
    if (action == "source" || action == "binary") return build(action == "binary", value);
    if (action == "at") at_ = std::stoi(value);
    if (action == "bytes")
      buffer_ = keep(clCreateBuffer(context_, CL_MEM_READ_WRITE, std::stoul(value), nullptr, nullptr));
    if (action == "save") return saveBinary(value);
    if (action == "buffer") return launch(queue_, value, {buffer_}, {256});
    if (action == "shared") return launchOnSharedMemory(value);
    if (action == "recorded") return launchRecorded(value);
    if (action == "other") {
      return launch(keep(clCreateCommandQueueWithProperties(context_, device_, nullptr, nullptr)), value, {buffer_},
                    {256});
    }
    if (action == "overlap") {
      const cl_buffer_region half{kBytes / 2, kBytes / 2};
      const cl_mem part = keep(clCreateSubBuffer(buffer_, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, nullptr));
      return launch(queue_, value, {buffer_, part}, {256});
    }
    if (action == "rgba" || action == "rg")
      return launch(queue_, value, {image(action == "rg" ? CL_RG : CL_RGBA)}, {16, 8});
    if (action == "print" || action == "bounce" || action == "change") return transfer(action);
    if (action == "abort") std::abort();
    if (action == "fork" && fork() != 0) wait(nullptr);
    return CL_SUCCESS;
  }

 private:
  // Like many hosts this one releases nothing. The leak checker lets that pass while the handles are reachable.
  template <typename Handle>
  Handle keep(Handle handle) {
    handles_.push_back(handle);
    return handle;
  }

  cl_int build(bool isBinary, const std::string& path) {
    const std::string text = cl2cm::support::readFile(path).value();
    const char* characters = text.data();
    const auto* bytes = reinterpret_cast<const unsigned char*>(characters);
    const size_t size = text.size();
    cl_int status = CL_SUCCESS;
    if (path.ends_with(".spv")) {
      program_ = keep(clCreateProgramWithIL(context_, bytes, size, &status));
      return status ? status : clBuildProgram(program_, 0, nullptr, options_.c_str(), nullptr, nullptr);
    }
    program_ = isBinary ? clCreateProgramWithBinary(context_, 1, &device_, &size, &bytes, nullptr, &status)
                        : clCreateProgramWithSource(context_, 1, &characters, &size, &status);
    return status ? status : clBuildProgram(keep(program_), 0, nullptr, options_.c_str(), nullptr, nullptr);
  }

  cl_int saveBinary(const std::string& path) {
    size_t size = 0;
    clGetProgramInfo(program_, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
    std::string bytes(size, '\0');
    char* where = bytes.data();
    const cl_int status = clGetProgramInfo(program_, CL_PROGRAM_BINARIES, sizeof where, &where, nullptr);
    cl2cm::support::writeFileAtomically(path, bytes);
    return status;
  }

  cl_mem image(cl_channel_order order) {
    const cl_image_format format{order, CL_UNORM_INT8};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 16, 8, 1, 1, 128};
    return keep(clCreateImage(context_, CL_MEM_USE_HOST_PTR, &format, &shape, pixels_, nullptr));
  }

  cl_int launch(cl_command_queue queue, const std::string& name, const std::vector<cl_mem>& args,
                const std::vector<size_t>& range) {
    const cl_kernel kernel = keep(clCreateKernel(program_, name.c_str(), nullptr));
    for (size_t i = 0; i < args.size(); ++i) clSetKernelArg(kernel, i, sizeof(cl_mem), &args[i]);
    if (at_) clSetKernelArg(kernel, 1, sizeof(int), &*at_);
    const cl_event earlier = queue == queue_ ? nullptr : last_;
    const cl_int status = clEnqueueNDRangeKernel(queue, kernel, range.size(), nullptr, range.data(),
                                                 range.size() == 1 ? &local_ : nullptr, earlier ? 1 : 0,
                                                 earlier ? &earlier : nullptr, &last_);
    keep(last_);
    return status ? status : clWaitForEvents(1, &last_);
  }

  cl_int launchOnSharedMemory(const std::string& name) {
    const auto allocate = [&] {
      return std::memset(clSVMAlloc(context_, CL_MEM_SVM_FINE_GRAIN_BUFFER, kBytes, 0), 0, kBytes);
    };
    auto* table = static_cast<void**>(allocate());
    table[1] = allocate();
    const void* links[] = {allocate(), static_cast<void*>(table)};
    const cl_kernel kernel = keep(clCreateKernel(program_, name.c_str(), nullptr));
    clSetKernelArg(kernel, 0, sizeof links, static_cast<const void*>(links));
    clSetKernelArgSVMPointer(kernel, 1, static_cast<int*>(allocate()) + 300);
    const size_t global = 256;
    const cl_int status = clEnqueueNDRangeKernel(queue_, kernel, 1, nullptr, &global, nullptr, 0, nullptr, nullptr);
    return status ? status : clFinish(queue_);
  }

  // The headers may be older than the revision that these calls follow.
  template <typename Result = cl_int, typename... Arguments>
  Result callExtension(const char* name, Arguments... arguments) const {
    void* address = clGetExtensionFunctionAddressForPlatform(platform_, name);
    return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
  }

  cl_int launchRecorded(const std::string& name) {
    void* const none = nullptr;
    void* commands = keep(callExtension<void*>("clCreateCommandBufferKHR", 1, &queue_, none, none));
    const cl_kernel kernel = keep(clCreateKernel(program_, name.c_str(), nullptr));
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer_);
    const size_t global = 256;
    check(callExtension("clCommandNDRangeKernelKHR", commands, none, none, kernel, 1, none, &global, none, 0, none,
                        none, none),
          name);
    check(callExtension("clFinalizeCommandBufferKHR", commands), name);
    for (int i = 0; i < 2; ++i)
      check(callExtension("clEnqueueCommandBufferKHR", 0, none, commands, 0, none, none), name);
    return clFinish(queue_);
  }

  cl_int transfer(const std::string& action) {
    std::vector<int> values(kBytes / sizeof(int));
    check(clEnqueueReadBuffer(queue_, buffer_, CL_TRUE, 0, kBytes, values.data(), 0, nullptr, nullptr), action);
    if (action == "print") {
      std::printf("%d\n", values[1]);
      return std::fflush(stdout);
    }
    values[77] += action == "change";
    return clEnqueueWriteBuffer(queue_, buffer_, CL_TRUE, 0, kBytes, values.data(), 0, nullptr, nullptr);
  }

  cl_platform_id platform_ = nullptr;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_program program_ = nullptr;
  cl_mem buffer_ = nullptr;
  cl_event last_ = nullptr;
  std::vector<void*> handles_;
  std::string options_;
  size_t local_ = 64;
  std::optional<int> at_;
  alignas(128) char pixels_[128 * 8] = {};
};

}  // namespace

int main(int argc, char** argv) {
  static Host& host = *new Host;
  for (int i = 1; i < argc; ++i) {
    const std::string step = argv[i];
    const size_t colon = step.find(':');
    check(host.perform(step.substr(0, colon), step.substr(colon + 1)), step);
  }
}
