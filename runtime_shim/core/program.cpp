#include "runtime_shim/core/program.h"

#include <algorithm>

#include "common/contract/build_options.h"
#include "common/contract/reuse.h"
#include "common/contract/spirv_module.h"
#include "common/system/files.h"
#include "runtime_shim/core/failure.h"

namespace cl2cm::runtime {
namespace {

bool covers(const Program::Devices& devices, const ComputeDevice& device) {
  return devices.empty() || std::ranges::count(devices, &device, &Ref<ComputeDevice>::get) != 0 ||
         (device.parent && covers(devices, *device.parent));
}

bool coversAll(const Program::Devices& devices, const Program::Devices& others) {
  return std::ranges::all_of(others, [&](const Ref<ComputeDevice>& other) { return covers(devices, *other); });
}

}  // namespace

Program::Program(Context& context, std::string source)
    : context(&context), source(std::move(source)), state_(std::make_shared<State>()) {}

Program::Program(Context& context, ProgramBinary binary)
    : context(&context), state_(std::make_shared<State>(State{.binary = std::move(binary)})) {}

Program::Program(Context& context, std::span<const char> module)
    : context(&context), spirv(std::in_place, module.begin(), module.end()), state_(std::make_shared<State>()) {}

void Program::specialize(uint32_t constant, std::string_view value) {
  require(spirv.has_value(), CL_INVALID_PROGRAM);
  const std::optional<size_t> size = sizeOfSpecializationConstant(*spirv, constant);
  require(size.has_value(), CL_INVALID_SPEC_ID);
  require(value.size() == size, CL_INVALID_VALUE);
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  constants_[constant] = value;
}

std::shared_ptr<const Program::State> Program::state() const {
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  // A build replaces the state before it opens its gate, so only a fork leaves an open one here.
  if (!state_->gate || !state_->gate->isFinished()) return state_;
  return std::make_shared<State>(
      State{CL_BUILD_ERROR, state_->options, "error: the process forked during the build\n", state_->binary});
}

std::shared_ptr<const Program::State> Program::stateFor(const ComputeDevice& device) const {
  std::shared_ptr<const State> found = state();
  while (!covers(found->devices, device)) found = found->earlier;
  return found;
}

void Program::setState(std::shared_ptr<const State> state) {
  const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
  state_.swap(state);
}

SourceUnit Program::sourceUnit(const std::string& options, std::vector<SourceFile> headers) const {
  if (spirv) {
    const auto constants = [&] {
      const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
      return constants_;
    }();
    SourceUnit unit{*spirv, options};
    for (const auto& [constant, value] : constants) setSpecializationConstant(unit.source, constant, value);
    return unit;
  }
  // The directory is part of the cache key, so it is left out where it cannot matter. UTF-16 hides the word.
  const bool usesFiles = source->find("include") != std::string::npos || source->find('\0') < source->size() / 2 ||
                         options.find("include") != std::string::npos;
  return {*source, options, std::move(headers), usesFiles ? support::currentDirectory() : ""};
}

cl_int Program::build(const std::string& options, Callback callback, Devices devices) {
  std::vector<SourceUnit> units = isCompilable() ? std::vector{sourceUnit(options, {})} : state()->binary.units;
  require(!units.empty(), CL_INVALID_OPERATION);
  return begin({std::move(units), CL_PROGRAM_BINARY_TYPE_EXECUTABLE, options, CL_INVALID_BUILD_OPTIONS,
                CL_BUILD_PROGRAM_FAILURE, std::move(devices)},
               callback);
}

cl_int Program::compile(const std::string& options, std::vector<SourceFile> headers, Callback callback,
                        Devices devices) {
  require(isCompilable(), CL_INVALID_OPERATION);
  return begin({{sourceUnit(options, std::move(headers))},
                CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
                options,
                CL_INVALID_COMPILER_OPTIONS,
                CL_COMPILE_PROGRAM_FAILURE,
                std::move(devices)},
               callback);
}

cl_int Program::link(const std::string& options, bool createLibrary, Callback callback, Devices devices) {
  std::vector<SourceUnit> units = state()->binary.units;
  setState(std::make_shared<State>());
  const cl_program_binary_type type =
      createLibrary ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  return begin(
      {std::move(units), type, options, CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE, std::move(devices)},
      callback);
}

void Program::awaitBuild() const {
  if (const std::shared_ptr<const State> current = state(); current->gate)
    context->device.scheduler().wait(*current->gate);
}

cl_int Program::begin(Order order, Callback callback) {
  ComputeDevice& device = context->device;
  // What is plain at once is the call's own result.
  const bool inBackground = callback.function && device.code().canBuild() &&
                            (!isCompilable() || parseBuildOptions(order.options).error.empty());
  const auto next = std::make_shared<State>(State{CL_BUILD_ERROR, order.options});
  const auto during = std::make_shared<State>(State{CL_BUILD_IN_PROGRESS, order.options});
  if (!isCompilable()) during->binary = next->binary = state()->binary;
  if (!coversAll(order.devices, context->devices)) {
    std::shared_ptr<const State> earlier = state();
    while (earlier->earlier && coversAll(order.devices, earlier->devices)) earlier = earlier->earlier;
    during->devices = next->devices = order.devices;
    during->earlier = next->earlier = earlier;
  }
  const Ref<Event> gate = during->gate = device.scheduler().makeGate();
  const auto work = [self = Ref<Program>(this), order = std::move(order), next, gate] {
    cl_int code = order.failureCode;
    const cl_int fault = catchFailure([&] { code = self->produce(order, *next); });
    self->setState(next);
    self->context->device.scheduler().openGate(*gate);
    return fault != CL_SUCCESS ? fault : code;
  };
  const auto notify = [self = Ref<Program>(this), callback] {
    if (callback.function) callback.function(self->handle(), callback.userData);
  };

  std::shared_ptr<const State> previous = during;
  {
    std::unique_lock lock(globalMutex(GlobalLock::ObjectState));
    if (kernelCount > 0 || (state_->gate && !state_->gate->isFinished())) {
      lock.unlock();
      device.scheduler().openGate(*gate);
      fail(CL_INVALID_OPERATION);
    }
    state_.swap(previous);
  }
  if (inBackground && catchFailure([&] { device.background().start(work, notify); }) == CL_SUCCESS) return CL_SUCCESS;
  const cl_int code = work();
  notify();
  return code;
}

cl_int Program::produce(const Order& order, State& next) const {
  std::shared_ptr<const BuiltProgram> built;
  try {
    built = tryBuild(order);
  } catch (const Error& error) {
    next.log = "error: " + error.message + "\n";
    if (error.code == CL_COMPILER_NOT_AVAILABLE) throw;
    return order.failureCode;
  }
  next.log = built->result.log;
  if (built->result.status == BuildStatus::InvalidOptions) return order.invalidOptionsCode;
  if (built->result.status != BuildStatus::Success) return order.failureCode;
  next.binary = {order.type, selfContained(built->request, built->result).units};
  if (built->request.link) next.executable = std::make_shared<Executable>(*context, std::move(built));
  next.status = CL_BUILD_SUCCESS;
  return CL_SUCCESS;
}

std::shared_ptr<const BuiltProgram> Program::tryBuild(const Order& order) const {
  // One build serves them all, so it has the features of the least.
  ComputeDevice& device = **std::ranges::min_element(order.devices.empty() ? context->devices : order.devices, {},
                                                     [](const auto& each) { return each->info().features.doubles; });
  BuildRequest request{order.units, order.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE, device.info().features};
  std::shared_ptr<const BuiltProgram> built = device.code().tryBuild(request);
  if (built->result.status != BuildStatus::Failure || !device.info().unreportedFeatures) return built;
  request.features = *device.info().unreportedFeatures;
  return device.code().tryBuild(std::move(request));
}

std::string Program::writeBinary(const ComputeDevice& device) const {
  const std::shared_ptr<const State> current = stateFor(device);
  if (current->binary.type == CL_PROGRAM_BINARY_TYPE_NONE) return "";
  if (current->executable && !current->executable->program->result.includedFiles.empty()) {
    const BuiltProgram& built = *current->executable->program;
    context->device.code().addEquivalent({current->binary.units, true, built.request.features}, built);
  }
  return storage::writeProgramBinary(current->binary);
}

}  // namespace cl2cm::runtime
