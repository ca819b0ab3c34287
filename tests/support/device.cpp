#define CL_USE_DEPRECATED_OPENCL_1_2_APIS  // Oclgrind has nothing newer
#include "tests/support/device.h"

#include <algorithm>
#include <stdexcept>

#include "tests/support/spirv.h"

namespace cl2cm::test {
namespace {

// Calls a clCreate* function and owns its result.
template <typename Object, typename Create, typename... Args>
std::shared_ptr<Object> create(const char* call, cl_int (*release)(Object*), Create function, Args... arguments) {
  cl_int status = CL_SUCCESS;
  Object* object = function(arguments..., &status);
  check(status, call);
  return {object, release};
}

template <typename Query, typename... Args>
std::string queryText(Query query, Args... arguments) {
  size_t size = 0;
  check(query(arguments..., 0, nullptr, &size), "a size query");
  std::string text(size, '\0');
  check(query(arguments..., size, text.data(), nullptr), "a text query");
  return text.substr(0, text.find('\0'));
}

size_t imageExtent(cl_mem image, cl_image_info name) {
  size_t value = 0;
  check(clGetImageInfo(image, name, sizeof value, &value, nullptr), "clGetImageInfo");
  return std::max<size_t>(value, 1);
}

const size_t* dataOrNull(const Range& range) { return range.empty() ? nullptr : range.data(); }

}  // namespace

void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw std::runtime_error(std::string(call) + " failed with " + std::to_string(status));
}

Device::Device(Driver driver) {
  check(clGetDeviceIDs(findPlatform(driver), CL_DEVICE_TYPE_ALL, 1, &id_, nullptr), "clGetDeviceIDs");
  context_ = create("clCreateContext", clReleaseContext, clCreateContext, nullptr, 1, &id_, nullptr, nullptr);
  queue_ = create("clCreateCommandQueue", clReleaseCommandQueue, clCreateCommandQueue, context(), id_,
                  CL_QUEUE_PROFILING_ENABLE);
}

bool Device::hasExtension(const std::string& name) const {
  return (" " + queryText(clGetDeviceInfo, id_, CL_DEVICE_EXTENSIONS) + " ").find(" " + name + " ") !=
         std::string::npos;
}

Program Device::build(const std::string& source, const std::string& options) const {
  const bool isOurs = queryText(clGetDeviceInfo, id_, CL_DEVICE_VENDOR) == "cl2cm";
  const char* compiler = isOurs ? std::getenv("CL2CM_TEST_SPIRV") : nullptr;
  const std::string given =
      compiler != nullptr && !isSpirv(source) ? compileToSpirv(compiler, source, options) : source;
  const char* text = given.c_str();
  Program program = isSpirv(given) ? create("clCreateProgramWithIL", clReleaseProgram, clCreateProgramWithIL, context(),
                                            text, given.size())
                                   : create("clCreateProgramWithSource", clReleaseProgram, clCreateProgramWithSource,
                                            context(), 1, &text, nullptr);
  if (const cl_int status = clBuildProgram(program.get(), 1, &id_, options.c_str(), nullptr, nullptr)) {
    throw std::runtime_error("clBuildProgram failed with " + std::to_string(status) + "\n" +
                             queryText(clGetProgramBuildInfo, program.get(), id_, CL_PROGRAM_BUILD_LOG));
  }
  return program;
}

Memory Device::buffer(void* data, size_t bytes, cl_mem_flags flags) const {
  return create("clCreateBuffer", clReleaseMemObject, clCreateBuffer, context(), flags, bytes, data);
}

Memory Device::image(cl_image_format format, const Range& size, const void* pixels) const {
  cl_image_desc description{};
  description.image_type = size.size() == 3 ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D;
  description.image_width = size.at(0);
  description.image_height = size.at(1);
  if (size.size() == 3) description.image_depth = size[2];
  return create("clCreateImage", clReleaseMemObject, clCreateImage, context(), pixels ? CL_MEM_COPY_HOST_PTR : 0,
                &format, &description, const_cast<void*>(pixels));
}

Sampler Device::sampler(bool normalized, cl_addressing_mode addressing, cl_filter_mode filter) const {
  return create("clCreateSampler", clReleaseSampler, clCreateSampler, context(), normalized, addressing, filter);
}

void Device::run(const Program& program, const std::string& name, const Range& global, const Range& local,
                 const std::vector<Argument>& arguments, const Range& offset) const {
  const auto kernel = create("clCreateKernel", clReleaseKernel, clCreateKernel, program.get(), name.c_str());
  cl_uint index = 0;
  for (const Argument& argument : arguments) {
    const void* value = argument.bytes.empty() ? nullptr : argument.bytes.data();
    check(clSetKernelArg(kernel.get(), index++, argument.size, value), "clSetKernelArg");
  }
  cl_event event = nullptr;
  cl_int status = clEnqueueNDRangeKernel(queue(), kernel.get(), global.size(), dataOrNull(offset), global.data(),
                                         dataOrNull(local), 0, nullptr, &event);
  if (status == CL_SUCCESS) {
    status = clWaitForEvents(1, &event);
    clReleaseEvent(event);
  }
  if (status != CL_SUCCESS) {
    // Variants are compiled at the launch, so its reason may be in the log.
    throw std::runtime_error("the launch of " + name + " failed with " + std::to_string(status) + "\n" +
                             queryText(clGetProgramBuildInfo, program.get(), id_, CL_PROGRAM_BUILD_LOG));
  }
}

Bytes Device::readBytes(const Memory& memory) const {
  cl_mem object = memory.get();
  cl_mem_object_type type = 0;
  check(clGetMemObjectInfo(object, CL_MEM_TYPE, sizeof type, &type, nullptr), "clGetMemObjectInfo");
  if (type == CL_MEM_OBJECT_BUFFER) {
    size_t size = 0;
    check(clGetMemObjectInfo(object, CL_MEM_SIZE, sizeof size, &size, nullptr), "clGetMemObjectInfo");
    Bytes bytes(size);
    check(clEnqueueReadBuffer(queue(), object, CL_TRUE, 0, size, bytes.data(), 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
    return bytes;
  }
  const size_t origin[3] = {};
  const size_t region[3] = {imageExtent(object, CL_IMAGE_WIDTH), imageExtent(object, CL_IMAGE_HEIGHT),
                            imageExtent(object, CL_IMAGE_DEPTH)};
  Bytes bytes(region[0] * region[1] * region[2] * imageExtent(object, CL_IMAGE_ELEMENT_SIZE));
  check(clEnqueueReadImage(queue(), object, CL_TRUE, origin, region, 0, 0, bytes.data(), 0, nullptr, nullptr),
        "clEnqueueReadImage");
  return bytes;
}

}  // namespace cl2cm::test
