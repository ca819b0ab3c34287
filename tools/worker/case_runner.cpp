#include "tools/worker/case_runner.h"

#include <unistd.h>

#include <stdexcept>

#include "common/contract/serialization.h"
#include "common/system/hash.h"
#include "tools/worker/source_tree.h"

namespace cl2cm::diff {
namespace {

using Memory = std::shared_ptr<_cl_mem>;

constexpr size_t kMaxKeptBuilds = 64;

void check(cl_int status, const std::string& action) {
  if (status != CL_SUCCESS) {
    throw std::runtime_error("could not " + action + " (OpenCL error " + std::to_string(status) + ")");
  }
}

template <typename T>
std::shared_ptr<T> own(T* handle, cl_int (*release)(T*)) {
  return handle ? std::shared_ptr<T>(handle, release) : nullptr;
}

template <typename Query>
std::string queryText(Query query) {
  size_t size = 0;
  query(0, nullptr, &size);
  std::string text(size, '\0');
  query(size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

std::string firstError(const std::string& log) {
  const size_t error = log.find("error");
  const size_t begin = error == std::string::npos ? 0 : log.rfind('\n', error) + 1;
  return log.substr(begin, log.find('\n', begin) - begin);
}

std::array<size_t, 3> imageRegion(const ArgInfo& info, const ImageShape& image) {
  const auto [width, height, depth] = image.extent;
  if (info.imageType == CL_MEM_OBJECT_IMAGE1D_ARRAY) return {width, depth, 1};
  return {width, height, depth};
}

// The memory objects and samplers of one launch.
class Bindings {
 public:
  Bindings(cl_context context, const LaunchCase& launch)
      : context_(context), launch_(launch), blocks_(launch.blocks.size()), imageArgs_(launch.blocks.size()) {}

  void bind(cl_kernel kernel, cl_uint index) {
    const CaseArgument& arg = launch_.args[index];
    const auto set = [&](size_t size, const void* value) {
      check(clSetKernelArg(kernel, index, size, value), "set argument " + launch_.signature.args[index].name);
    };
    switch (launch_.signature.args[index].kind) {
      case ArgKind::Value: return set(arg.value.size(), arg.value.data());
      case ArgKind::LocalBuffer: return set(arg.size, nullptr);
      case ArgKind::Sampler: {
        const cl_sampler handle = sampler(arg.sampler);
        return set(sizeof(cl_sampler), &handle);
      }
      default: {
        const cl_mem handle = arg.block ? memory(index) : nullptr;
        return set(sizeof(cl_mem), &handle);
      }
    }
  }

  std::string read(cl_command_queue queue, size_t block) const {
    std::string bytes(launch_.blocks[block].size(), '\0');
    const cl_mem handle = blocks_[block].get();
    if (const auto arg = imageArgs_[block]) {
      const size_t origin[3] = {};
      const auto region = imageRegion(launch_.signature.args[*arg], launch_.args[*arg].image);
      check(clEnqueueReadImage(queue, handle, CL_TRUE, origin, region.data(), 0, 0, bytes.data(), 0, nullptr, nullptr),
            "read an image");
    } else {
      check(clEnqueueReadBuffer(queue, handle, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr),
            "read a buffer");
    }
    return bytes;
  }

 private:
  cl_mem memory(size_t index) {
    const CaseArgument& arg = launch_.args[index];
    const std::string& bytes = launch_.blocks[*arg.block];
    Memory& block = blocks_[*arg.block];
    if (!block && launch_.signature.args[index].kind == ArgKind::Image) {
      block = image(launch_.signature.args[index], arg.image, bytes);
      imageArgs_[*arg.block] = index;
    }
    if (!block) block = buffer(bytes);
    if (arg.size == bytes.size()) return block.get();
    const cl_buffer_region region{arg.offset, arg.size};
    cl_int status = CL_SUCCESS;
    const cl_mem part = clCreateSubBuffer(block.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    check(status, "create a sub-buffer");
    others_.push_back(own(part, clReleaseMemObject));
    return part;
  }

  Memory buffer(const std::string& bytes) const {
    cl_int status = CL_SUCCESS;
    const cl_mem handle = clCreateBuffer(context_, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes.size(),
                                         const_cast<char*>(bytes.data()), &status);
    check(status, "create a buffer");
    return own(handle, clReleaseMemObject);
  }

  Memory image(const ArgInfo& info, const ImageShape& shape, const std::string& pixels) {
    const cl_image_format format{shape.channelOrder, shape.channelType};
    cl_image_desc description{info.imageType, shape.extent[0], shape.extent[1], shape.extent[2], shape.extent[2]};
    if (info.imageType == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
      const Memory storage = buffer(pixels);
      others_.push_back(storage);
      description.buffer = storage.get();
    }
    cl_int status = CL_SUCCESS;
    const cl_mem handle =
        clCreateImage(context_, CL_MEM_READ_WRITE | (description.buffer ? 0 : CL_MEM_COPY_HOST_PTR), &format,
                      &description, description.buffer ? nullptr : const_cast<char*>(pixels.data()), &status);
    if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED) {
      throw std::runtime_error("lacks the image format " + imageFormatName(shape));
    }
    check(status, "create an image of format " + imageFormatName(shape));
    return own(handle, clReleaseMemObject);
  }

  cl_sampler sampler(uint32_t bits) {
    // The CLK_ADDRESS_* values are in the order of CL_ADDRESS_*, and two apart.
    const cl_addressing_mode addressing = CL_ADDRESS_NONE + (bits & 0xe) / 2;
    const cl_filter_mode filter = bits & kSamplerLinear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST;
    cl_int status = CL_SUCCESS;
    const cl_sampler handle = clCreateSampler(context_, bits & kSamplerNormalized, addressing, filter, &status);
    check(status, "create a sampler");
    others_.push_back(own(handle, clReleaseSampler));
    return handle;
  }

  cl_context context_;
  const LaunchCase& launch_;
  std::vector<Memory> blocks_;
  std::vector<std::optional<size_t>> imageArgs_;  // per block
  std::vector<std::shared_ptr<void>> others_;
};

uint64_t duration(cl_event event) {
  cl_ulong start = 0;
  cl_ulong end = 0;
  clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
  clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
  return end > start ? end - start : 0;
}

}  // namespace

CaseRunner::CaseRunner(std::string scratchDirectory) : scratchDirectory_(std::move(scratchDirectory)) {
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr), "be loaded as an OpenCL platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), "find a device");
  name_ = queryText([&](auto... rest) { clGetPlatformInfo(platform, CL_PLATFORM_NAME, rest...); }) + ", " +
          queryText([&](auto... rest) { clGetDeviceInfo(device_, CL_DEVICE_NAME, rest...); });
  cl_int status = CL_SUCCESS;
  context_ = own(clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status), clReleaseContext);
  check(status, "create a context");
  queue_ =
      own(clCreateCommandQueue(context_.get(), device_, CL_QUEUE_PROFILING_ENABLE, &status), clReleaseCommandQueue);
  check(status, "create a queue");
}

Outcome CaseRunner::run(const LaunchCase& launch) {
  try {
    return execute(launch);
  } catch (const std::exception& error) {
    return {.failure = error.what()};
  }
}

cl_program CaseRunner::programFor(const BuildRequest& request) {
  const std::string key = support::hashHex({encode(request)});
  if (!builds_.contains(key)) {
    if (builds_.size() == kMaxKeptBuilds) builds_.erase(builds_.begin());
    try {
      builds_[key].program = build(request, key);
    } catch (const std::exception& error) {
      builds_[key].failure = error.what();
    }
  }
  if (!builds_[key].program) throw std::runtime_error(builds_[key].failure);
  return builds_[key].program.get();
}

void CaseRunner::checkBuild(cl_int status, cl_program program) const {
  if (status == CL_SUCCESS) return;
  const std::string error = firstError(
      queryText([&](auto... rest) { clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, rest...); }));
  check(status, error.empty() ? "build the program" : "build the program: " + error);
}

CaseRunner::Program CaseRunner::build(const BuildRequest& request, const std::string& key) {
  std::vector<Program> objects;
  std::vector<cl_program> handles;
  cl_int status = CL_SUCCESS;
  for (const SourceUnit& saved : request.units) {
    const SourceUnit unit = layOutHeaders(saved, scratchDirectory_ + "/" + key + std::to_string(objects.size()));
    if (chdir(unit.workingDirectory.c_str()) != 0 && chdir(scratchDirectory_.c_str()) != 0) {
      throw std::runtime_error("could not enter " + scratchDirectory_);
    }
    const char* text = unit.source.c_str();
    const size_t length = unit.source.size();
    const cl_program program = clCreateProgramWithSource(context_.get(), 1, &text, &length, &status);
    check(status, "create the program");
    objects.push_back(own(program, clReleaseProgram));
    handles.push_back(program);
    if (request.units.size() == 1) {
      checkBuild(clBuildProgram(program, 1, &device_, unit.options.c_str(), nullptr, nullptr), program);
      return objects[0];
    }
    checkBuild(clCompileProgram(program, 1, &device_, unit.options.c_str(), 0, nullptr, nullptr, nullptr, nullptr),
               program);
  }
  const Program linked =
      own(clLinkProgram(context_.get(), 1, &device_, "", handles.size(), handles.data(), nullptr, nullptr, &status),
          clReleaseProgram);
  check(status, "link the program");
  return linked;
}

Outcome CaseRunner::execute(const LaunchCase& launch) {
  cl_int status = CL_SUCCESS;
  const auto kernel =
      own(clCreateKernel(programFor(launch.program), launch.signature.name.c_str(), &status), clReleaseKernel);
  check(status, "create the kernel");
  Bindings bindings(context_.get(), launch);
  for (cl_uint i = 0; i < launch.args.size(); ++i) bindings.bind(kernel.get(), i);

  cl_event event = nullptr;
  check(clEnqueueNDRangeKernel(queue_.get(), kernel.get(), launch.workDim, launch.globalOffset.data(),
                               launch.globalSize.data(), launch.localSize[0] ? launch.localSize.data() : nullptr, 0,
                               nullptr, &event),
        "launch the kernel");
  const auto ownedEvent = own(event, clReleaseEvent);
  check(clWaitForEvents(1, &event), "run the kernel");

  Outcome outcome{.nanoseconds = duration(event)};
  for (size_t i = 0; i < launch.blocks.size(); ++i) {
    outcome.blocks.push_back(launch.mayWriteBlock(i) ? bindings.read(queue_.get(), i) : "");
  }
  return outcome;
}

}  // namespace cl2cm::diff
