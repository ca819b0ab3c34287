#include "runtime_shim/core/program.h"

#include "common/contract/reuse.h"
#include "common/system/files.h"
#include "runtime_shim/core/failure.h"
#include "runtime_shim/core/platform.h"

namespace cl2cm::runtime {

Program::Program(Context& context, std::string source)
    : context(&context), source(std::move(source)), state_(std::make_shared<State>()) {}

Program::Program(Context& context, ProgramBinary binary)
    : context(&context), state_(std::make_shared<State>(State{.binary = std::move(binary)})) {}

std::shared_ptr<const Program::State> Program::state() const {
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  return state_;
}

void Program::setState(std::shared_ptr<const State> state) {
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  state_.swap(state);
}

SourceUnit Program::sourceUnit(const std::string& options, std::vector<SourceFile> headers) const {
  // The directory is part of the cache key, so it is left out where it cannot matter. UTF-16 hides the word.
  const bool usesFiles = source->find("include") != std::string::npos || source->find('\0') < source->size() / 2 ||
                         options.find("include") != std::string::npos;
  return {*source, options, std::move(headers), usesFiles ? support::currentDirectory() : ""};
}

cl_int Program::build(const std::string& options) {
  std::vector<SourceUnit> units = source ? std::vector{sourceUnit(options, {})} : state()->binary.units;
  require(!units.empty(), CL_INVALID_OPERATION);
  return produce(std::move(units), CL_PROGRAM_BINARY_TYPE_EXECUTABLE, options,
                 {CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE});
}

cl_int Program::compile(const std::string& options, std::vector<SourceFile> headers) {
  require(source.has_value(), CL_INVALID_OPERATION);
  return produce({sourceUnit(options, std::move(headers))}, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, options,
                 {CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE});
}

cl_int Program::link(const std::string& options, bool createLibrary) {
  std::vector<SourceUnit> units = state()->binary.units;
  setState(std::make_shared<State>());
  return produce(std::move(units), createLibrary ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
                 options, {CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE});
}

cl_int Program::produce(std::vector<SourceUnit> units, cl_program_binary_type type, const std::string& options,
                        FailureCodes codes) {
  auto next = std::make_shared<State>(State{CL_BUILD_ERROR, options});
  std::shared_ptr<const State> previous = std::make_shared<State>(State{CL_BUILD_IN_PROGRESS, options});
  {
    const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
    require(kernelCount == 0 && state_->status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION);
    state_.swap(previous);
  }

  cl_int code = codes.failure;
  const cl_int fault = catchFailure([&] {
    if (!source) next->binary = previous->binary;
    const bool link = type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    std::shared_ptr<const BuiltProgram> built;
    try {
      built = context->device.code().tryBuild({std::move(units), link, context->device.info().features});
    } catch (const Error& error) {
      next->log = "error: " + error.message + "\n";
      if (error.code == CL_COMPILER_NOT_AVAILABLE) throw;
      return;
    }
    next->log = built->result.log;
    if (built->result.status == BuildStatus::InvalidOptions) code = codes.invalidOptions;
    if (built->result.status != BuildStatus::Success) return;
    next->binary = {type, selfContained(built->request, built->result).units};
    if (link) next->executable = std::make_shared<Executable>(std::move(built));
    next->status = CL_BUILD_SUCCESS;
    code = CL_SUCCESS;
  });
  setState(std::move(next));
  return fault != CL_SUCCESS ? fault : code;
}

std::string Program::writeBinary() const {
  const std::shared_ptr<const State> current = state();
  if (current->binary.type == CL_PROGRAM_BINARY_TYPE_NONE) return "";
  if (current->executable && !current->executable->program->result.includedFiles.empty()) {
    const BuiltProgram& built = *current->executable->program;
    context->device.code().addEquivalent({current->binary.units, true, built.request.features}, built);
  }
  return storage::writeProgramBinary(current->binary);
}

}  // namespace cl2cm::runtime
