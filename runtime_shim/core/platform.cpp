#include "runtime_shim/core/platform.h"

#include <algorithm>
#include <bit>

#include "common/system/hash.h"
#include "runtime_shim/core/host_memory.h"
#include "runtime_shim/core/observer_module.h"

namespace cl2cm::runtime {
namespace {

constexpr cl_device_type kCpuOrGpu = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU;

}  // namespace

Platform::Platform() : observers_(loadObservers()) {
  timesApiCalls_ = std::ranges::any_of(observers_, [](const auto& observer) { return observer->wantsApiCalls(); });
}

Platform& Platform::instance() {
  static Platform* const platform = new Platform();
  return *platform;
}

ComputeDevice::ComputeDevice(Engine& engine, Backend& backend)
    : engine_(engine),
      backend_(backend),
      info_(backend.info()),
      globalMemoryBytes_(physicalMemoryBytes() / 4 * 3),
      type_(engine.offersAnyType ? CL_DEVICE_TYPE_GPU : info_.type) {
  const uint64_t hostLimit = std::bit_floor(globalMemoryBytes_);
  if (info_.maxAllocationBytes == 0 || info_.maxAllocationBytes > hostLimit) info_.maxAllocationBytes = hostLimit;
  globalMemoryBytes_ = std::min(globalMemoryBytes_, 4 * info_.maxAllocationBytes);
  if (info_.uuid.empty()) info_.uuid = uuidOf(info_.name);
}

ComputeDevice::ComputeDevice(ComputeDevice& parent, Partition partition, size_t index, uint32_t computeUnits)
    : parent(&parent),
      partition(std::move(partition)),
      engine_(parent.engine_),
      backend_(parent.backend_),
      info_(parent.info_),
      globalMemoryBytes_(parent.globalMemoryBytes_) {
  info_.computeUnits = computeUnits;
  info_.uuid = uuidOf(info_.uuid + std::to_string(index) + " " + std::to_string(computeUnits));
}

bool ComputeDevice::matches(cl_device_type wanted) const {
  const cl_device_type asDefault = engine_.devices[0] == this ? CL_DEVICE_TYPE_DEFAULT : 0;
  return wanted & (asDefault | info_.type | (engine_.offersAnyType ? kCpuOrGpu : 0));
}

void ComputeDevice::adoptType(cl_device_type wanted) {
  if (!engine_.offersAnyType) return;
  type_ = (wanted & kCpuOrGpu) == CL_DEVICE_TYPE_CPU ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
}

std::string uuidOf(std::string_view text) {
  const std::string digits = support::hashHex({text});
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2) bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
  bytes[6] = static_cast<char>((bytes[6] & 0x0f) | 0x80);
  bytes[8] = static_cast<char>((bytes[8] & 0x3f) | 0x80);
  return bytes;
}

}  // namespace cl2cm::runtime
