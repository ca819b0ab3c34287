#include "runtime_shim/level_zero_backend/discovery.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/contract/level_zero_extensions.h"
#include "runtime_shim/core/error.h"

namespace cl2cm::runtime::gpu {
namespace {

constexpr uint32_t kIntel = 0x8086;

template <typename Item, typename List>
std::vector<Item> listOf(const char* call, Item blank, const List& list) {
  uint32_t count = 0;
  checkZe(list(&count, nullptr), call);
  std::vector<Item> items(count, blank);
  if (count > 0) checkZe(list(&count, items.data()), call);
  items.resize(count);
  return items;
}

std::string_view familyOf(const ZeIpVersion& version) {
  const auto isAmong = [&](uint32_t architecture, uint32_t first, uint32_t last) {
    return version.architecture == architecture && version.release >= first && version.release <= last;
  };
  if (isAmong(12, 0, 10)) return "tgllp";
  if (isAmong(12, 55, 57)) return "dg2";
  if (isAmong(12, 70, 74)) return "mtl";
  if (isAmong(20, 1, 2)) return "bmg";
  if (isAmong(20, 4, 4)) return "lnl";
  return isAmong(30, 0, 3) ? "ptl" : "";
}

// For a driver that tells no version, as Debian 12's, and so knows no GPU after these.
std::string_view familyOf(uint32_t pciDevice) {
  switch (pciDevice >> 8) {
    case 0x46:                  // Alder Lake
    case 0x49:                  // DG1
    case 0x4c:                  // Rocket Lake
    case 0x9a:                  // Tiger Lake
    case 0xa7: return "tgllp";  // Raptor Lake
    case 0x56: return "dg2";
    default: return "";
  }
}

uint64_t largestAllocation(const LevelZeroLoader& ze, const FoundGpu& gpu) {
  const auto extensions = listOf("zeDriverGetExtensionProperties", ze_driver_extension_properties_t{},
                                 [&](auto... out) { return ze.zeDriverGetExtensionProperties(gpu.driver, out...); });
  const auto relaxes = [](const auto& extension) {
    return std::string_view(extension.name) == ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME;
  };
  const auto memories =
      listOf("zeDeviceGetMemoryProperties", ze_device_memory_properties_t{ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES},
             [&](auto... out) { return ze.zeDeviceGetMemoryProperties(gpu.device, out...); });
  const bool isRelaxed = std::ranges::any_of(extensions, relaxes) && !memories.empty();
  return std::max(gpu.properties.maxMemAllocSize, isRelaxed ? memories[0].totalSize / 4 * 3 : 0);
}

FoundGpu describe(const LevelZeroLoader& ze, ze_driver_handle_t driver, ze_device_handle_t device) {
  FoundGpu gpu{driver, device};
  ZeIpVersion version;
  gpu.properties.pNext = &version;
  checkZe(ze.zeDeviceGetProperties(device, &gpu.properties), "zeDeviceGetProperties");
  gpu.properties.pNext = nullptr;
  if (gpu.properties.type != ZE_DEVICE_TYPE_GPU || gpu.properties.vendorId != kIntel) return gpu;

  const auto groups = listOf("zeDeviceGetCommandQueueGroupProperties",
                             ze_command_queue_group_properties_t{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES},
                             [&](auto... out) { return ze.zeDeviceGetCommandQueueGroupProperties(device, out...); });
  const auto computes = [](const auto& group) { return group.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE; };
  gpu.computeQueueGroup = std::ranges::find_if(groups, computes) - groups.begin();
  if (gpu.computeQueueGroup == groups.size()) return gpu;
  gpu.maxFillPatternBytes = groups[gpu.computeQueueGroup].maxMemoryFillPatternSize;
  gpu.maxAllocationBytes = largestAllocation(ze, gpu);

  const bool hasVersion = version.architecture >= 12;
  gpu.target = findGpuTarget(hasVersion ? familyOf(version) : familyOf(gpu.properties.deviceId));
  gpu.exactDevice = hasVersion ? fmt::format("{}.{}.{}", +version.architecture, +version.release, +version.revision)
                               : fmt::format("{:#06x}", gpu.properties.deviceId);
  return gpu;
}

}  // namespace

std::vector<FoundGpu> findGpus(const LevelZeroLoader& ze) {
  const ze_result_t started = ze.zeInit(ZE_INIT_FLAG_GPU_ONLY);
  if (started == ZE_RESULT_ERROR_UNINITIALIZED) throw Error{CL_DEVICE_NOT_AVAILABLE, "no Level Zero driver has a GPU"};
  checkZe(started, "zeInit");
  std::vector<FoundGpu> found;
  std::string others;
  for (const ze_driver_handle_t driver : listOf("zeDriverGet", ze_driver_handle_t{}, ze.zeDriverGet)) {
    const auto devices = [&](auto... out) { return ze.zeDeviceGet(driver, out...); };
    for (const ze_device_handle_t device : listOf("zeDeviceGet", ze_device_handle_t{}, devices)) {
      const FoundGpu gpu = describe(ze, driver, device);
      if (gpu.target == nullptr) {
        others += fmt::format("; it has {} ({:04x}:{:04x})", gpu.properties.name, gpu.properties.vendorId,
                              gpu.properties.deviceId);
      } else {
        found.insert(gpu.isIntegrated() ? found.end() : std::ranges::find_if(found, &FoundGpu::isIntegrated), gpu);
      }
    }
  }
  if (found.empty()) throw Error{CL_DEVICE_NOT_AVAILABLE, "Level Zero has no GPU that cl2cm compiles for" + others};
  return found;
}

}  // namespace cl2cm::runtime::gpu
