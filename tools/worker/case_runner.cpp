#include "tools/worker/case_runner.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "common/contract/build_options.h"
#include "common/contract/cl_names.h"
#include "common/contract/spirv_module.h"
#include "tools/worker/shared_blocks.h"
#include "tools/worker/source_tree.h"

namespace cl2cm::diff {
namespace {

using Memory = std::shared_ptr<_cl_mem>;

constexpr size_t kMaxKeptBuilds = 64;

// What a reference that lacks a feature says.
std::string lacks(const std::string& what) {
  return "lacks " + what + "; name one that has it with --reference, such as Intel's CPU runtime";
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
  // The implementation works in place: on a copy in `results` where writes are expected, and else on the input.
  Bindings(cl_context context, const LaunchCase& launch, const SharedMemory& results, const SharedBlocks& shared,
           bool copiesImages)
      : copiesImages_(copiesImages),
        shared_(shared),
        context_(context),
        launch_(launch),
        results_(results),
        blocks_(launch.blocks.size()),
        imageArgs_(launch.blocks.size()) {
    for (const CaseBlock& block : launch.blocks) {
      if (shared.dataOf(&block - launch.blocks.data())) continue;
      const uint64_t first = block.place + block.begin;
      const uint64_t size = block.end - block.begin;
      (block.expectsWrites ? results : *launch.memory).prepare(first, size);
      if (block.expectsWrites) readAt(launch.memory->descriptor(), first, results.data() + first, size);
      shared.movePointersIn({dataOf(block) + block.begin, size});
    }
  }

  void bind(cl_kernel kernel, cl_uint index) {
    const CaseArgument& arg = launch_.args[index];
    const auto set = [&](size_t size, const void* value) {
      check(clSetKernelArg(kernel, index, size, value), "set argument " + launch_.signature.args[index].name);
    };
    switch (launch_.signature.args[index].kind) {
      case ArgKind::Value: {
        std::vector<char> value(arg.value.begin(), arg.value.end());
        shared_.movePointersIn(value);
        return set(value.size(), value.data());
      }
      case ArgKind::LocalBuffer: return set(arg.size, nullptr);
      case ArgKind::Sampler: {
        const cl_sampler handle = sampler(arg.sampler);
        return set(sizeof(cl_sampler), &handle);
      }
      default: {
        if (const void* pointer = pointerOf(arg))
          return check(clSetKernelArgSVMPointer(kernel, index, pointer), "set a pointer as an argument");
        const cl_mem handle = arg.block ? memory(index) : nullptr;
        return set(sizeof(cl_mem), &handle);
      }
    }
  }

  // Whether the block may have changed. If so, it then lies in the results.
  bool collect(cl_command_queue queue, size_t index) const {
    const CaseBlock& block = launch_.blocks[index];
    if (!launch_.mayWriteBlock(index) || block.begin == block.end) return false;
    if (shared_.dataOf(index)) {
      shared_.collect(index, results_.data() + block.place);
      return true;
    }
    if (index == launch_.variablesBlock()) return false;
    const cl_mem handle = blocks_[index].get();
    const uint64_t size = block.end - block.begin;
    if (const auto arg = imageArgs_[index]) {
      const size_t origin[3] = {};
      const auto region = imageRegion(launch_.signature.args[*arg], launch_.args[*arg].image);
      check(clEnqueueReadImage(queue, handle, CL_TRUE, origin, region.data(), 0, 0, dataOf(block), 0, nullptr, nullptr),
            "read an image");
    } else {
      cl_int status = CL_SUCCESS;
      void* mapped =
          clEnqueueMapBuffer(queue, handle, CL_TRUE, CL_MAP_READ, block.begin, size, 0, nullptr, nullptr, &status);
      check(status, "read a buffer");
      if (mapped != dataOf(block) + block.begin) std::memcpy(dataOf(block) + block.begin, mapped, size);
      clEnqueueUnmapMemObject(queue, handle, mapped, 0, nullptr, nullptr);
      clFinish(queue);
    }
    shared_.movePointersOut({dataOf(block) + block.begin, size});
    if (block.expectsWrites) return true;
    if (isUnchanged(block)) return false;
    std::memcpy(results_.data() + block.place + block.begin, dataOf(block) + block.begin, size);
    return true;
  }

 private:
  char* dataOf(const CaseBlock& block) const {
    return (block.expectsWrites ? results_ : *launch_.memory).data() + block.place;
  }

  // Null where the argument is a memory object.
  const void* pointerOf(const CaseArgument& arg) const {
    const void* pointer = nullptr;
    if (!arg.block) arg.value.copy(reinterpret_cast<char*>(&pointer), sizeof pointer);
    const char* start = arg.block ? shared_.dataOf(*arg.block) : nullptr;
    return start ? start + arg.offset + arg.lead : pointer;
  }

  bool isUnchanged(const CaseBlock& block) const {
    std::string before(std::min<uint64_t>(block.end - block.begin, 256 << 10), '\0');
    for (uint64_t at = block.begin; at < block.end; at += before.size()) {
      const uint64_t size = std::min(before.size(), block.end - at);
      readAt(launch_.memory->descriptor(), block.place + at, before.data(), size);
      if (std::memcmp(before.data(), dataOf(block) + at, size) != 0) return false;
    }
    return true;
  }

  cl_mem memory(size_t index) {
    const CaseArgument& arg = launch_.args[index];
    const CaseBlock& where = launch_.blocks[*arg.block];
    Memory& block = blocks_[*arg.block];
    if (!block && launch_.signature.args[index].kind == ArgKind::Image) {
      block = image(launch_.signature.args[index], arg.image, where);
      imageArgs_[*arg.block] = index;
    }
    if (!block) block = buffer(where);
    if (arg.size == where.size) return block.get();
    const cl_buffer_region region{arg.offset, arg.size};
    cl_int status = CL_SUCCESS;
    const cl_mem part = clCreateSubBuffer(block.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    check(status, "create a sub-buffer");
    others_.push_back(own(part, clReleaseMemObject));
    return part;
  }

  Memory buffer(const CaseBlock& block) const {
    cl_int status = CL_SUCCESS;
    const cl_mem handle =
        clCreateBuffer(context_, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, block.size, dataOf(block), &status);
    check(status, "create a buffer");
    return own(handle, clReleaseMemObject);
  }

  Memory image(const ArgInfo& info, const ImageShape& shape, const CaseBlock& pixels) {
    const cl_image_format format{shape.channelOrder, shape.channelType};
    cl_image_desc description{info.imageType, shape.extent[0], shape.extent[1], shape.extent[2], shape.extent[2]};
    if (info.imageType == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
      const Memory storage = buffer(pixels);
      others_.push_back(storage);
      description.buffer = storage.get();
    }
    cl_int status = CL_SUCCESS;
    const cl_mem handle = clCreateImage(context_,
                                        CL_MEM_READ_WRITE | (description.buffer ? 0
                                                             : copiesImages_    ? CL_MEM_COPY_HOST_PTR
                                                                                : CL_MEM_USE_HOST_PTR),
                                        &format, &description, description.buffer ? nullptr : dataOf(pixels), &status);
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

  bool copiesImages_;  // so that cl2cm pads their rows, as it does for most hosts
  const SharedBlocks& shared_;
  cl_context context_;
  const LaunchCase& launch_;
  const SharedMemory& results_;
  std::vector<Memory> blocks_;
  std::vector<std::optional<size_t>> imageArgs_;  // per block
  std::vector<std::shared_ptr<void>> others_;
};

// The loader passes over a driver in silence, so this repeats its steps.
std::string whyNotLoaded() {
  const char* chosen = std::getenv("OCL_ICD_VENDORS");
  std::string library = chosen ? chosen : "";
  if (library.ends_with(".icd")) {
    const std::string text = support::readFile(library).value_or("");
    const std::string named = text.substr(0, text.find('\n'));
    if (named.empty()) return library + " names no library";
    library = named;
  }
  void* module = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (!module) return dlerror();
  return library + (dlsym(module, "clGetExtensionFunctionAddress") ? " offers no platform on this machine"
                                                                   : " is no OpenCL driver");
}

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
  if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS)
    throw std::runtime_error("did not load: " + whyNotLoaded());
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), "find a device");
  name_ = queryText([&](auto... rest) { clGetPlatformInfo(platform, CL_PLATFORM_NAME, rest...); }) + ", " +
          queryText([&](auto... rest) { clGetDeviceInfo(device_, CL_DEVICE_NAME, rest...); });
  if (isOurs())
    getVariables_ =
        reinterpret_cast<GetVariables*>(clGetExtensionFunctionAddressForPlatform(platform, kGetVariablesName));
  extensions_ = queryText([&](auto... rest) { clGetDeviceInfo(device_, CL_DEVICE_EXTENSIONS, rest...); });
  cl_int status = CL_SUCCESS;
  context_ = own(clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status), clReleaseContext);
  check(status, "create a context");
  queue_ =
      own(clCreateCommandQueue(context_.get(), device_, CL_QUEUE_PROFILING_ENABLE, &status), clReleaseCommandQueue);
  check(status, "create a queue");
}

Outcome CaseRunner::run(const LaunchCase& launch, const SharedMemory& results) {
  try {
    return execute(launch, results);
  } catch (const std::exception& error) {
    return {.failure = error.what()};
  }
}

// The words by which a source shows that it needs an extension, the more specific first.
std::string CaseRunner::missingExtension(const BuildRequest& request) const {
  constexpr std::pair<const char*, const char*> kSigns[] = {
      {"intel_sub_group_", "cl_intel_subgroups"}, {"sub_group_", "cl_khr_subgroups"}, {"cl_khr_fp16", "cl_khr_fp16"}};
  for (const auto& [word, extension] : kSigns) {
    const auto needsIt = [&](const SourceUnit& unit) { return unit.source.find(word) != std::string::npos; };
    if (!has(extension) && std::ranges::any_of(request.units, needsIt)) return "\nit " + lacks(extension);
  }
  cl_bool hasGeneric = CL_TRUE;
  clGetDeviceInfo(device_, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, sizeof hasGeneric, &hasGeneric, nullptr);
  const auto isModern = [](const SourceUnit& unit) { return parseBuildOptions(unit.options).standard >= "CL2.0"; };
  return !hasGeneric && std::ranges::any_of(request.units, isModern) ? "\nit " + lacks("much of OpenCL C 2.0") : "";
}

// A driver of OpenCL 3.0 may have the features of OpenCL C 2.0 and refuse that name, as POCL 6 does.
bool CaseRunner::wantsVersion3For2() const {
  std::array<cl_name_version, 16> versions{};
  clGetDeviceInfo(device_, CL_DEVICE_OPENCL_C_ALL_VERSIONS, sizeof versions, versions.data(), nullptr);
  return query<cl_bool>(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT) &&
         std::ranges::count(versions, CL_MAKE_VERSION(2U, 0U, 0U), &cl_name_version::version) == 0;
}

void CaseRunner::requireFeatures(const LaunchCase& launch) const {
  const auto need = [](bool isMissing, const char* what) {
    if (isMissing) throw std::runtime_error(lacks(what));
  };
  need(std::ranges::any_of(launch.program->units, isSpirv, &SourceUnit::source) &&
           queryText([&](auto... rest) { clGetDeviceInfo(device_, CL_DEVICE_IL_VERSION, rest...); }).empty(),
       "SPIR-V");
  need(launch.needsAddresses() && query<cl_bitfield>(CL_DEVICE_SVM_CAPABILITIES) == 0, "shared virtual memory");
  need(launch.variablesBlock() && query<size_t>(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE) == 0, "program-scope variables");
  for (size_t d = 0; d < 3; ++d) {
    need(launch.localSize[d] != 0 && launch.globalSize[d] % launch.localSize[d] != 0 &&
             !query<cl_bool>(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT),
         "non-uniform work-groups");
  }
}

cl_program CaseRunner::programFor(const LaunchCase& launch) {
  const std::string& key = launch.programId;
  const std::optional<uint32_t> ownVariables = isOurs() ? std::nullopt : launch.variablesBlock();
  const bool wasChanged = builds_.contains(key) && builds_[key].hasChangedVariables;
  if (ownVariables && wasChanged && launch.hasInitialVariables) builds_.erase(key);
  if (ownVariables && !wasChanged && !launch.hasInitialVariables)
    throw std::runtime_error("has lost its program-scope variables");
  if (!builds_.contains(key)) {
    if (builds_.size() == kMaxKeptBuilds) builds_.erase(builds_.begin());
    try {
      builds_[key].program = build(*launch.program, key);
    } catch (const std::exception& error) {
      builds_[key].failure = error.what() + missingExtension(*launch.program);
    }
  }
  if (!builds_[key].program) throw std::runtime_error(builds_[key].failure);
  builds_[key].hasChangedVariables |= ownVariables && launch.mayWriteBlock(*ownVariables);
  return builds_[key].program.get();
}

void CaseRunner::checkBuild(cl_int status, cl_program program, const std::string& options) const {
  if (status == CL_SUCCESS) return;
  const std::string error = firstError(
      queryText([&](auto... rest) { clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, rest...); }));
  throw std::runtime_error("could not build the program: " + (error.empty() ? errorName(status) : error) +
                           "\nbuild options: " + (splitOptions(options).empty() ? "none" : options));
}

CaseRunner::Program CaseRunner::fromSource(const std::string& source) const {
  const char* text = source.c_str();
  const size_t length = source.size();
  cl_int status = CL_SUCCESS;
  const cl_program program = isSpirv(source) ? clCreateProgramWithIL(context_.get(), text, length, &status)
                                             : clCreateProgramWithSource(context_.get(), 1, &text, &length, &status);
  check(status, "create the program");
  return own(program, clReleaseProgram);
}

CaseRunner::Program CaseRunner::build(const BuildRequest& request, const std::string& key) {
  // Libraries and edited CM belong to the very program that the host built.
  const bool isBuiltAsItWas = isOurs() && (request.features.doubles || !has("cl_khr_fp64"));
  std::vector<Program> kept;
  std::vector<cl_program> handles;
  for (SourceUnit saved : request.units) {
    if (saved.workingDirectory.empty()) saved.workingDirectory = startDirectory_;
    const SourceUnit unit = isBuiltAsItWas
                                ? withoutLostDirectory(saved, scratchDirectory_)
                                : makePortable(saved, request.features, wantsVersion3For2(),
                                               scratchDirectory_ + "/" + key + std::to_string(handles.size()));
    if (chdir(unit.workingDirectory.c_str()) != 0) throw std::runtime_error("could not enter " + unit.workingDirectory);
    const cl_program program = handles.emplace_back(kept.emplace_back(fromSource(unit.source)).get());
    if (request.units.size() == 1 && unit.headers.empty()) {
      checkBuild(clBuildProgram(program, 1, &device_, unit.options.c_str(), nullptr, nullptr), program, saved.options);
      return kept[0];
    }
    std::vector<cl_program> headers;
    std::vector<const char*> names;
    for (const SourceFile& header : unit.headers) {
      headers.push_back(kept.emplace_back(fromSource(header.text.empty() ? "\n" : header.text)).get());
      names.push_back(header.name.c_str());
    }
    checkBuild(clCompileProgram(program, 1, &device_, unit.options.c_str(), headers.size(), headers.data(),
                                names.data(), nullptr, nullptr),
               program, saved.options);
  }
  cl_int status = CL_SUCCESS;
  const Program linked =
      own(clLinkProgram(context_.get(), 1, &device_, "", handles.size(), handles.data(), nullptr, nullptr, &status),
          clReleaseProgram);
  check(status, "link the program");
  return linked;
}

Outcome CaseRunner::execute(const LaunchCase& launch, const SharedMemory& results) {
  requireFeatures(launch);
  cl_int status = CL_SUCCESS;
  const auto kernel = own(clCreateKernel(programFor(launch), launch.signature.name.c_str(), &status), clReleaseKernel);
  check(status, "create the kernel");
  const Memory variables = own(getVariables_ ? getVariables_(kernel.get()) : nullptr, clReleaseMemObject);
  const bool hasSvm = query<cl_bitfield>(CL_DEVICE_SVM_CAPABILITIES) != 0;
  const SharedBlocks shared(context_.get(), queue_.get(), launch, hasSvm, variables.get());
  shared.declareTo(kernel.get());
  Bindings bindings(context_.get(), launch, results, shared, isOurs());
  for (cl_uint i = 0; i < launch.args.size(); ++i) {
    if (!launch.args[i].isReached && !launch.signature.args[i].holdsVariables) bindings.bind(kernel.get(), i);
  }

  cl_event event = nullptr;
  check(clEnqueueNDRangeKernel(queue_.get(), kernel.get(), launch.workDim, launch.globalOffset.data(),
                               launch.globalSize.data(), launch.localSize[0] ? launch.localSize.data() : nullptr, 0,
                               nullptr, &event),
        "launch the kernel");
  const auto ownedEvent = own(event, clReleaseEvent);
  check(clWaitForEvents(1, &event), "run the kernel");

  Outcome outcome{.nanoseconds = duration(event)};
  for (size_t i = 0; i < launch.blocks.size(); ++i) outcome.changed.push_back(bindings.collect(queue_.get(), i));
  return outcome;
}

}  // namespace cl2cm::diff
