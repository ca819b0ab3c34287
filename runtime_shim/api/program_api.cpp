#include <cstring>

#include "common/contract/build_options.h"
#include "common/contract/spirv_module.h"
#include "runtime_shim/api/entry.h"
#include "runtime_shim/core/program.h"

using namespace cl2cm::runtime;

namespace {

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

Program::Devices checkBuildArguments(const Context& context, cl_uint deviceCount, const cl_device_id* handles,
                                     BuildCallback callback, const void* userData) {
  require((deviceCount == 0) == (handles == nullptr) && (callback || !userData), CL_INVALID_VALUE);
  Program::Devices devices;
  for (const cl_device_id handle : std::span(handles, deviceCount)) devices.emplace_back(&context.member(handle));
  return devices;
}

void requireBuilt(cl_int code) { require(code == CL_SUCCESS, code); }

Program& builtProgram(cl_program handle) {
  Program& program = Program::from(handle);
  program.awaitBuild();
  return program;
}

std::optional<ProgramBinary> openBinary(ComputeDevice& device, std::string_view bytes) {
  if (auto binary = cl2cm::storage::readProgramBinary(bytes)) return binary;
  std::optional<std::vector<cl2cm::SourceUnit>> units = device.code().openLibrary(bytes);
  if (!units) return std::nullopt;
  return ProgramBinary{CL_PROGRAM_BINARY_TYPE_EXECUTABLE, std::move(*units)};
}

void returnBinary(const Program& program, const Info& info) {
  const size_t count = program.context->devices.size();
  require(!info.destination || info.capacity >= count * sizeof(char*), CL_INVALID_VALUE);
  if (info.sizeOut) *info.sizeOut = count * sizeof(char*);
  for (size_t i = 0; info.destination && i < count; ++i) {
    if (char* destination = static_cast<char**>(info.destination)[i])
      std::ranges::copy(program.writeBinary(*program.context->devices[i]), destination);
  }
}

std::vector<size_t> binarySizes(const Program& program) {
  std::vector<size_t> sizes;
  for (const Ref<ComputeDevice>& device : program.context->devices)
    sizes.push_back(program.writeBinary(*device).size());
  return sizes;
}

// What a link for these devices takes from an input.
std::shared_ptr<const Program::State> commonState(const Program& input, const Program::Devices& devices) {
  const std::shared_ptr<const Program::State> first = input.stateFor(*devices[0]);
  for (const Ref<ComputeDevice>& device : devices) {
    const std::shared_ptr<const Program::State> own = input.stateFor(*device);
    if (own->options != first->options || own->status != first->status)
      throw Error{CL_INVALID_OPERATION, "devices for which a program was compiled differently need a link each"};
  }
  return first;
}

const std::vector<cl2cm::KernelSignature>& kernelsOf(const Program::State& state) {
  require(state.executable != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
  return state.executable->program->result.kernels;
}

std::string kernelNames(const Program::State& state) {
  std::string names;
  for (const cl2cm::KernelSignature& kernel : kernelsOf(state)) names += (names.empty() ? "" : ";") + kernel.name;
  return names;
}

}  // namespace

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* errorOut) {
  return create(errorOut, [&] {
    Context& context = Context::from(handle);
    require(count > 0 && strings, CL_INVALID_VALUE);
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
      require(strings[i], CL_INVALID_VALUE);
      source.append(strings[i], lengths && lengths[i] ? lengths[i] : std::strlen(strings[i]));
    }
    return makeRef<Program>(context, std::move(source))->retainForHost();
  });
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* statusOut,
                                     cl_int* errorOut) {
  return create(errorOut, [&] {
    Context& context = Context::from(handle);
    require(count > 0 && devices, CL_INVALID_VALUE);
    checkBuildArguments(context, count, devices, nullptr, nullptr);
    require(lengths && binaries, CL_INVALID_VALUE);
    std::optional<ProgramBinary> binary;
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; i < count; ++i) {
      const bool given = lengths[i] > 0 && binaries[i];
      if (given) binary = openBinary(context.device, {reinterpret_cast<const char*>(binaries[i]), lengths[i]});
      const cl_int status = !given ? CL_INVALID_VALUE : binary ? CL_SUCCESS : CL_INVALID_BINARY;
      if (statusOut) statusOut[i] = status;
      if (code == CL_SUCCESS) code = status;
    }
    require(code == CL_SUCCESS, code);
    for (cl_uint i = 1; i < count; ++i) {
      if (!std::ranges::equal(std::span(binaries[i], lengths[i]), std::span(binaries[0], lengths[0])))
        throw Error{CL_INVALID_BINARY, "devices with different binaries need a program each"};
    }
    return makeRef<Program>(context, std::move(*binary))->retainForHost();
  });
}

cl_program clCreateProgramWithIL(cl_context handle, const void* module, size_t size, cl_int* errorOut) {
  return create(errorOut, [&] {
    Context& context = Context::from(handle);
    const std::span bytes(static_cast<const char*>(module), size);
    require(module && cl2cm::isWholeSpirv({bytes.data(), size}), CL_INVALID_VALUE);
    return makeRef<Program>(context, bytes)->retainForHost();
  });
}

cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size, const void* value) {
  return call([&] { Program::from(handle).specialize(id, {static_cast<const char*>(value), value ? size : 0}); });
}

cl_int clRetainProgram(cl_program program) {
  return call([&] { Program::from(program).retainForHost(); });
}

cl_int clReleaseProgram(cl_program program) {
  return call([&] { Program::from(program).releaseForHost(); });
}

cl_int clBuildProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                      BuildCallback callback, void* userData) {
  return call([&] {
    const Ref<Program> program = &Program::from(handle);
    const Program::Devices chosen = checkBuildArguments(*program->context, deviceCount, devices, callback, userData);
    // The specification ties argument info to an option. Like POCL, we also give it to hosts that pass no options.
    program->describesArguments = !options || cl2cm::parseBuildOptions(options).describesArguments;
    requireBuilt(program->build(options ? options : "", {callback, userData}, chosen));
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                        cl_uint headerCount, const cl_program* headerPrograms, const char** headerNames,
                        BuildCallback callback, void* userData) {
  return call([&] {
    const Ref<Program> program = &Program::from(handle);
    const Program::Devices chosen = checkBuildArguments(*program->context, deviceCount, devices, callback, userData);
    require(headerCount > 0 ? headerPrograms && headerNames : !headerPrograms && !headerNames, CL_INVALID_VALUE);
    std::vector<cl2cm::SourceFile> headers;
    for (cl_uint i = 0; i < headerCount; ++i) {
      const Program& header = Program::from(headerPrograms[i]);
      require(headerNames[i] && header.source, CL_INVALID_VALUE);
      const bool isNew = std::ranges::find(headers, headerNames[i], &cl2cm::SourceFile::name) == headers.end();
      if (isNew) headers.push_back({headerNames[i], *header.source});
    }
    requireBuilt(program->compile(options ? options : "", std::move(headers), {callback, userData}, chosen));
  });
}

// A failed link still returns its program, which holds the log.
cl_program clLinkProgram(cl_context handle, cl_uint deviceCount, const cl_device_id* devices, const char* options,
                         cl_uint inputCount, const cl_program* inputs, BuildCallback callback, void* userData,
                         cl_int* errorOut) {
  cl_program result = nullptr;
  const cl_int code = call([&] {
    Context& context = Context::from(handle);
    const Program::Devices chosen = checkBuildArguments(context, deviceCount, devices, callback, userData);
    require(inputCount > 0 && inputs, CL_INVALID_VALUE);
    const cl2cm::LinkOptions parsed = cl2cm::parseLinkOptions(options ? options : "");
    require(parsed.valid, CL_INVALID_LINKER_OPTIONS);
    ProgramBinary joined;
    for (const cl_program input : std::span(inputs, inputCount)) {
      const auto state = commonState(builtProgram(input), chosen.empty() ? context.devices : chosen);
      const ProgramBinary& binary = state->binary;
      require(binary.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || binary.type == CL_PROGRAM_BINARY_TYPE_LIBRARY,
              CL_INVALID_OPERATION);
      joined.units.insert(joined.units.end(), binary.units.begin(), binary.units.end());
    }
    const Ref<Program> program = makeRef<Program>(context, std::move(joined));
    result = program->retainForHost();
    requireBuilt(program->link(options ? options : "", parsed.createsLibrary, {callback, userData}, chosen));
  });
  if (errorOut) *errorOut = code;
  return result;
}

cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t capacity, void* value, size_t* sizeOut) {
  return call([&] {
    const bool needsBuild = name == CL_PROGRAM_BINARY_SIZES || name == CL_PROGRAM_BINARIES ||
                            name == CL_PROGRAM_NUM_KERNELS || name == CL_PROGRAM_KERNEL_NAMES;
    const Program& program = needsBuild ? builtProgram(handle) : Program::from(handle);
    const Info info{capacity, value, sizeOut};
    switch (name) {
      case CL_PROGRAM_REFERENCE_COUNT: return info.value<cl_uint>(program.hostReferences());
      case CL_PROGRAM_CONTEXT: return info.value<cl_context>(program.context->handle());
      case CL_PROGRAM_NUM_DEVICES: return info.value<cl_uint>(program.context->devices.size());
      case CL_PROGRAM_DEVICES: return info.array(program.context->deviceHandles());
      case CL_PROGRAM_SOURCE: return info.text(program.source.value_or(""));
      case CL_PROGRAM_IL: return program.spirv ? info.array(*program.spirv) : info.empty();
      case CL_PROGRAM_BINARY_SIZES: return info.array(binarySizes(program));
      case CL_PROGRAM_BINARIES: return returnBinary(program, info);
      case CL_PROGRAM_NUM_KERNELS: return info.value<size_t>(kernelsOf(*program.state()).size());
      case CL_PROGRAM_KERNEL_NAMES: return info.text(kernelNames(*program.state()));
      case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
      case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return info.value<cl_bool>(CL_FALSE);
      default: fail(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name, size_t capacity,
                             void* value, size_t* sizeOut) {
  return call([&] {
    const Program& program = name == CL_PROGRAM_BUILD_STATUS ? Program::from(handle) : builtProgram(handle);
    const auto state = program.stateFor(program.context->member(device));
    const Info info{capacity, value, sizeOut};
    switch (name) {
      case CL_PROGRAM_BUILD_STATUS: return info.value<cl_build_status>(state->status);
      case CL_PROGRAM_BUILD_OPTIONS: return info.text(state->options);
      case CL_PROGRAM_BUILD_LOG: return info.text(state->log);
      case CL_PROGRAM_BINARY_TYPE: return info.value<cl_program_binary_type>(state->binary.type);
      case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return info.value<size_t>(state->executable ? state->executable->program->result.variables.size : 0);
      default: fail(CL_INVALID_VALUE);
    }
  });
}
