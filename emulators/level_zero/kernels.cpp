// Modules and kernels.
#include <cstring>

#include "emulators/exported_simulator/exported.h"
#include "emulators/level_zero/driver.h"
#include "emulators/simulator/zebin_kernel.h"

namespace cl2cm::ze {
namespace {

struct BuildLogHandle {
  std::string text;
};

struct ModuleHandle {
  Zebin zebin;
  const DeviceHandle& device;
};

struct KernelHandle {
  KernelHandle(std::shared_ptr<ModuleHandle> owner, const std::string& name)
      : module(std::move(owner)), code(sim::findMachine(module->device.gpu.name), module->zebin, name) {}

  std::shared_ptr<ModuleHandle> module;
  sim::LoadedZebinKernel code;
  std::vector<ZebinInput> parameters = code.description().parameters();
  std::vector<std::string> arguments{parameters.size()};  // as the host passed them
  std::array<uint32_t, 3> groupSize{};
};

bool isValue(const ZebinInput& parameter) { return parameter.type == "arg_byvalue"; }

void createModule(SoftwareDriver& driver, ze_context_handle_t context, ze_device_handle_t device,
                  const ze_module_desc_t* wanted, ze_module_handle_t* module, ze_module_build_log_handle_t* logHandle) {
  const DeviceHandle& owner = driver.checkOwners(context, device);
  demandType(wanted, ZE_STRUCTURE_TYPE_MODULE_DESC);
  demand(wanted->format == ZE_MODULE_FORMAT_NATIVE, "it has no compiler", ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  const auto log = std::make_shared<BuildLogHandle>();
  if (logHandle != nullptr) driver.publish(logHandle, log);
  try {
    const std::string_view file(reinterpret_cast<const char*>(wanted->pInputModule), wanted->inputSize);
    driver.publish(module, std::make_shared<ModuleHandle>(ModuleHandle{readZebin(file), owner}));
  } catch (const support::ToolchainError& error) {
    log->text = error.what();
    throw Refusal{ZE_RESULT_ERROR_INVALID_NATIVE_BINARY};
  }
}

void destroyModule(SoftwareDriver& driver, ze_module_handle_t module) { driver.destroy<ModuleHandle>(module); }

void getLog(SoftwareDriver& driver, ze_module_build_log_handle_t log, size_t* size, char* destination) {
  const std::string& text = driver.find<BuildLogHandle>(log)->text;
  demand(destination == nullptr || *size > text.size(), "the log does not fit", ZE_RESULT_ERROR_INVALID_SIZE);
  *size = text.size() + 1;
  if (destination != nullptr) std::memcpy(destination, text.c_str(), *size);
}

void destroyLog(SoftwareDriver& driver, ze_module_build_log_handle_t log) { driver.destroy<BuildLogHandle>(log); }

void createKernel(SoftwareDriver& driver, ze_module_handle_t module, const ze_kernel_desc_t* wanted,
                  ze_kernel_handle_t* kernel) {
  demandType(wanted, ZE_STRUCTURE_TYPE_KERNEL_DESC);
  driver.publish(kernel, std::make_shared<KernelHandle>(driver.find<ModuleHandle>(module), wanted->pKernelName));
}

void destroyKernel(SoftwareDriver& driver, ze_kernel_handle_t kernel) { driver.destroy<KernelHandle>(kernel); }

void getKernelProperties(SoftwareDriver& driver, ze_kernel_handle_t kernel, ze_kernel_properties_t* properties) {
  demandType(properties, ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
  properties->numKernelArgs = driver.find<KernelHandle>(kernel)->parameters.size();
}

void setArgument(SoftwareDriver& driver, ze_kernel_handle_t handle, uint32_t index, size_t size, const void* value) {
  KernelHandle& kernel = *driver.find<KernelHandle>(handle);
  demand(index < kernel.parameters.size(), "there is no such argument", ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX);
  const ZebinInput& parameter = kernel.parameters[index];
  if (parameter.argument < 0) return;
  demand(value != nullptr, "it has no null or local arguments", ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  demand(size == (isValue(parameter) ? parameter.size : sizeof(void*)), "the argument has another size",
         ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
  kernel.arguments[index].assign(static_cast<const char*>(value), size);
}

void setGroupSize(SoftwareDriver& driver, ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z) {
  KernelHandle& kernel = *driver.find<KernelHandle>(handle);
  const ZebinKernel& code = kernel.code.description();
  // A group has at most 64 threads, or half that with the large register file.
  const uint64_t maxItems = uint64_t{code.simdWidth} * (code.registers > 128 ? 32 : 64);
  demand(uint64_t{x} * y * z - 1 < maxItems, "the group's size is out of range",
         ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
  kernel.groupSize = {x, y, z};
}

}  // namespace

std::function<void()> captureLaunch(SoftwareDriver& driver, const DeviceHandle& device, ze_kernel_handle_t handle,
                                    const ze_group_count_t& groups) {
  const std::shared_ptr<KernelHandle> kernel = driver.find<KernelHandle>(handle);
  demand(&kernel->module->device == &device, "the kernel belongs to another device");
  demand(kernel->groupSize[0] != 0, "the kernel has no group size");
  ZebinLaunch launch{.groups = {groups.groupCountX, groups.groupCountY, groups.groupCountZ},
                     .localSize = kernel->groupSize};
  std::vector<std::shared_ptr<void>> used;
  for (size_t i = 0; i < kernel->parameters.size(); ++i) {
    const ZebinInput& parameter = kernel->parameters[i];
    const std::string& bytes = kernel->arguments[i];
    ZebinArgument& argument = launch.arguments.emplace_back();
    if (parameter.argument < 0) continue;
    demand(!bytes.empty(), "an argument is not set");
    if (isValue(parameter)) {
      argument.value = bytes;
      continue;
    }
    void* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), bytes.data(), sizeof pointer);
    if (parameter.addressSpace == "image") {
      argument.memory = driver.find<ImageHandle>(pointer)->surface;
      used.push_back(driver.find<ImageHandle>(pointer));
    } else {
      // As in Intel's driver, only its own memory gets a surface, which reaches to the end of the allocation.
      const MemoryUse memory = driver.memoryAt(pointer, device);
      demand(memory.memory != nullptr, "a pointer argument is in no allocation");
      demand(memory.offset % 4 == 0, "a pointer argument is misaligned");
      argument.memory = {SurfaceState::Shape::Buffer, memory.data(), memory.size()};
      used.push_back(memory.memory);
    }
  }
  std::vector<std::weak_ptr<DriverMemory>> resident;
  for (const auto& [address, memory] : driver.allocations) {
    if (memory->residentOn.contains(&device)) resident.push_back(memory);
  }
  return [kernel, launch, used, resident]() mutable {
    for (const std::weak_ptr<DriverMemory>& kept : resident) {
      if (const auto memory = kept.lock()) launch.resident.push_back({memory->bytes, memory->size, memory->address});
    }
    sim::countDeviceCost(kernel->code.run(launch));
  };
}

}  // namespace cl2cm::ze

using namespace cl2cm::ze;

ze_result_t zeGetModuleProcAddrTable(ze_api_version_t, ze_module_dditable_t* table) {
  table->pfnCreate = entry<"zeModuleCreate", createModule>;
  table->pfnDestroy = entry<"zeModuleDestroy", destroyModule>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetModuleBuildLogProcAddrTable(ze_api_version_t, ze_module_build_log_dditable_t* table) {
  table->pfnGetString = entry<"zeModuleBuildLogGetString", getLog>;
  table->pfnDestroy = entry<"zeModuleBuildLogDestroy", destroyLog>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetKernelProcAddrTable(ze_api_version_t, ze_kernel_dditable_t* table) {
  table->pfnCreate = entry<"zeKernelCreate", createKernel>;
  table->pfnDestroy = entry<"zeKernelDestroy", destroyKernel>;
  table->pfnGetProperties = entry<"zeKernelGetProperties", getKernelProperties>;
  table->pfnSetArgumentValue = entry<"zeKernelSetArgumentValue", setArgument>;
  table->pfnSetGroupSize = entry<"zeKernelSetGroupSize", setGroupSize>;
  return ZE_RESULT_SUCCESS;
}
