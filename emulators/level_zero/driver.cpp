#include "emulators/level_zero/driver.h"

#include <cstring>
#include <mutex>

#include "common/contract/level_zero_extensions.h"
#include "common/system/settings.h"

namespace cl2cm::ze {
namespace {

struct Product {
  std::string_view target;
  uint32_t pciDevice;
  ZeIpVersion version;
  bool isIntegrated;
};

constexpr Product kProducts[] = {
    {"tgllp", 0x9a49, {.revision = 0, .release = 0, .architecture = 12}, true},
    {"dg2", 0x56a0, {.revision = 8, .release = 55, .architecture = 12}, false},
    {"mtl", 0x7d55, {.revision = 4, .release = 71, .architecture = 12}, true},
    {"bmg", 0xe20b, {.revision = 0, .release = 1, .architecture = 20}, false},
    {"lnl", 0x64a0, {.revision = 4, .release = 4, .architecture = 20}, true},
    {"ptl", 0xb080, {.revision = 4, .release = 0, .architecture = 30}, true},
};

constinit std::mutex mutex;
constinit SoftwareDriver* started = nullptr;

const Product& productOf(const GpuTarget& gpu) {
  const Product* product = std::ranges::find(kProducts, gpu.name, &Product::target);
  demand(product != std::end(kProducts), "its GPUs start with tgllp", ZE_RESULT_ERROR_UNINITIALIZED);
  return *product;
}

template <typename Item>
void list(uint32_t* count, Item* items, const std::vector<Item>& all) {
  if (*count == 0 || *count > all.size()) *count = all.size();
  if (items != nullptr) std::copy_n(all.begin(), *count, items);
}

void getDrivers(SoftwareDriver& driver, uint32_t* count, ze_driver_handle_t* drivers) {
  list(count, drivers, {driver.handle});
}

void getExtensions(SoftwareDriver& driver, ze_driver_handle_t handle, uint32_t* count,
                   ze_driver_extension_properties_t* extensions) {
  driver.find<DriverHandle>(handle);
  list(count, extensions, {{ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, ZE_RELAXED_ALLOCATION_LIMITS_EXP_VERSION_1_0}});
}

void getMemories(SoftwareDriver& driver, ze_device_handle_t device, uint32_t* count,
                 ze_device_memory_properties_t* memories) {
  driver.find<DeviceHandle>(device);
  if (memories != nullptr) demandType(memories, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES);
  list(count, memories, {{.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES, .totalSize = kMemoryBytes}});
}

void getDriverProperties(SoftwareDriver& driver, ze_driver_handle_t handle, ze_driver_properties_t* properties) {
  driver.find<DriverHandle>(handle);
  demandType(properties, ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
  properties->driverVersion = 1;
}

void getExtension(SoftwareDriver& driver, ze_driver_handle_t handle, const char* name, void** function) {
  driver.find<DriverHandle>(handle);
  if (std::strcmp(name, kZeGetImagePitchName) != 0) throw Refusal{ZE_RESULT_ERROR_INVALID_ARGUMENT};
  *function = reinterpret_cast<void*>(static_cast<ZeGetImagePitch*>(getImagePitch));
}

void getDevices(SoftwareDriver& driver, ze_driver_handle_t handle, uint32_t* count, ze_device_handle_t* devices) {
  driver.find<DriverHandle>(handle);
  list(count, devices, driver.devices);
}

void getDeviceProperties(SoftwareDriver& driver, ze_device_handle_t device, ze_device_properties_t* properties) {
  const DeviceHandle& own = *driver.find<DeviceHandle>(device);
  const bool wantsHertz = properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  if (!wantsHertz) demandType(properties, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
  const Product& product = productOf(own.gpu);
  *properties = {.stype = properties->stype,
                 .pNext = properties->pNext,
                 .type = ZE_DEVICE_TYPE_GPU,
                 .vendorId = 0x8086,
                 .deviceId = product.pciDevice,
                 .flags = product.isIntegrated ? ze_device_property_flags_t{ZE_DEVICE_PROPERTY_FLAG_INTEGRATED} : 0,
                 .maxMemAllocSize = kMaxAllocationBytes,
                 .numThreadsPerEU = 8,
                 .numEUsPerSubslice = kThreadsPerSubslice / 8,
                 .numSubslicesPerSlice = 2,
                 .numSlices = 1,
                 .timerResolution = wantsHertz ? kTimerHertz : 1'000'000'000 / kTimerHertz,
                 .timestampValidBits = kTimestampBits + 4,
                 .kernelTimestampValidBits = kTimestampBits,
                 .uuid = {{0x86, 0x80, own.number}}};
  std::strcpy(properties->name, "cl2cm simulated GPU");
  auto* version = static_cast<ZeIpVersion*>(properties->pNext);
  if (version == nullptr || version->type != ZeIpVersion::kType || driver.options.fails("IpVersion")) return;
  const void* next = version->next;
  *version = product.version;
  version->next = next;
}

// The copy engine comes first, which catches a caller that takes the ordinal for granted.
void getQueueGroups(SoftwareDriver& driver, ze_device_handle_t device, uint32_t* count,
                    ze_command_queue_group_properties_t* groups) {
  driver.find<DeviceHandle>(device);
  *count = *count == 0 ? 2 : std::min(*count, 2u);
  for (uint32_t i = 0; groups != nullptr && i < *count; ++i) {
    demandType(groups + i, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES);
    groups[i].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    if (i == kComputeQueueGroup) groups[i].flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
    groups[i].maxMemoryFillPatternSize = kMaxFillPatternBytes;
    groups[i].numQueues = 1;
  }
}

void createContext(SoftwareDriver& driver, ze_driver_handle_t handle, const ze_context_desc_t* wanted,
                   ze_context_handle_t* context) {
  driver.find<DriverHandle>(handle);
  demandType(wanted, ZE_STRUCTURE_TYPE_CONTEXT_DESC);
  driver.publish(context, std::make_shared<ContextHandle>());
}

}  // namespace

void demand(bool condition, const char* rule, ze_result_t result) {
  if (!condition) throw Refusal{result, rule};
}

SoftwareDriver::SoftwareDriver() : options(support::setting(support::Setting::ZeSim), simulatedGpu()) {
  publish(&handle, std::make_shared<DriverHandle>());
  std::vector<const GpuTarget*> gpus = options.otherGpus();
  gpus.insert(gpus.begin(), &options.gpu());
  for (const GpuTarget* gpu : gpus) {
    productOf(*gpu);
    const auto device = std::make_shared<DeviceHandle>(DeviceHandle{*gpu, static_cast<uint8_t>(devices.size())});
    publish(&devices.emplace_back(), device);
  }
}

void SoftwareDriver::start() {
  if (started == nullptr) started = new SoftwareDriver();
}

SoftwareDriver& SoftwareDriver::instance() {
  demand(started != nullptr, "zeInit comes first", ZE_RESULT_ERROR_UNINITIALIZED);
  return *started;
}

ze_result_t runCall(const char* name, const std::function<void()>& body) {
  const std::lock_guard lock(mutex);
  Refusal refusal{ZE_RESULT_SUCCESS};
  try {
    if (started != nullptr && started->options.fails(name)) return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    body();
  } catch (Refusal& thrown) {
    refusal = std::move(thrown);
  } catch (const std::bad_alloc&) {
    refusal = {ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY};
  } catch (const std::exception& error) {
    refusal = {ZE_RESULT_ERROR_UNKNOWN, error.what()};
  }
  if (!refusal.reason.empty())
    support::warn(std::string("software Level Zero driver: ") + name + ": " + refusal.reason);
  return refusal.result;
}

}  // namespace cl2cm::ze

using namespace cl2cm::ze;

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t, ze_global_dditable_t* table) {
  table->pfnInit = [](ze_init_flags_t) { return runCall("zeInit", SoftwareDriver::start); };
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t, ze_driver_dditable_t* table) {
  table->pfnGet = entry<"zeDriverGet", getDrivers>;
  table->pfnGetProperties = entry<"zeDriverGetProperties", getDriverProperties>;
  table->pfnGetExtensionProperties = entry<"zeDriverGetExtensionProperties", getExtensions>;
  table->pfnGetExtensionFunctionAddress = entry<"zeDriverGetExtensionFunctionAddress", getExtension>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t, ze_device_dditable_t* table) {
  table->pfnGet = entry<"zeDeviceGet", getDevices>;
  table->pfnGetProperties = entry<"zeDeviceGetProperties", getDeviceProperties>;
  table->pfnGetMemoryProperties = entry<"zeDeviceGetMemoryProperties", getMemories>;
  table->pfnGetGlobalTimestamps = entry<"zeDeviceGetGlobalTimestamps", getGlobalTimestamps>;
  table->pfnGetCommandQueueGroupProperties = entry<"zeDeviceGetCommandQueueGroupProperties", getQueueGroups>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetContextProcAddrTable(ze_api_version_t, ze_context_dditable_t* table) {
  table->pfnCreate = entry<"zeContextCreate", createContext>;
  table->pfnMakeMemoryResident = entry<"zeContextMakeMemoryResident", makeResident>;
  return ZE_RESULT_SUCCESS;
}
