// Sub-devices of the CPU.
#include "runtime_shim/api/extensions.h"

using namespace cl2cm::runtime;

namespace {

uint32_t maxParts(const DeviceInfo& device) {
  return device.isPartitionable && device.computeUnits > 1 ? device.computeUnits : 0;
}

struct Parts {
  std::vector<uint32_t> units;
  ComputeDevice::Partition properties;
};

Parts parsePartition(const cl_device_partition_property* list, uint32_t available) {
  if (list[0] == CL_DEVICE_PARTITION_EQUALLY) {
    require(list[1] > 0 && list[2] == 0, CL_INVALID_VALUE);
    require(list[1] <= available, CL_INVALID_DEVICE_PARTITION_COUNT);
    require(list[1] < available, CL_DEVICE_PARTITION_FAILED);
    return {std::vector(available / list[1], static_cast<uint32_t>(list[1])), {list, list + 3}};
  }
  require(list[0] == CL_DEVICE_PARTITION_BY_COUNTS, CL_INVALID_VALUE);
  std::vector<uint32_t> units;
  const cl_device_partition_property* count = list + 1;
  for (; *count != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; ++count) {
    require(*count > 0 && *count <= available, CL_INVALID_DEVICE_PARTITION_COUNT);
    available -= units.emplace_back(static_cast<uint32_t>(*count));
  }
  require(!units.empty(), CL_INVALID_DEVICE_PARTITION_COUNT);
  require(count[1] == 0, CL_INVALID_VALUE);
  return {std::move(units), {list, count + 2}};
}

}  // namespace

bool cl2cm::runtime::describePartition(const ComputeDevice& device, cl_device_info name, const Info& info) {
  using Partition = ComputeDevice::Partition;
  switch (name) {
    case CL_DEVICE_REFERENCE_COUNT: info.value<cl_uint>(device.parent ? device.hostReferences() : 1); break;
    case CL_DEVICE_PARENT_DEVICE: info.value<cl_device_id>(device.parent.handleOrNull()); break;
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: info.value<cl_uint>(maxParts(device.info())); break;
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: info.value<cl_bitfield>(0); break;
    case CL_DEVICE_PARTITION_TYPE: info.array(device.partition); break;
    case CL_DEVICE_PARTITION_PROPERTIES:
      info.array(maxParts(device.info()) ? Partition{CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS}
                                         : Partition{0});
      break;
    default: return false;
  }
  return true;
}

cl_int clCreateSubDevices(cl_device_id handle, const cl_device_partition_property* list, cl_uint capacity,
                          cl_device_id* devices, cl_uint* countOut) {
  return call([&] {
    ComputeDevice& whole = ComputeDevice::from(handle);
    require(list && maxParts(whole.info()) > 0, CL_INVALID_VALUE);
    const Parts parts = parsePartition(list, whole.info().computeUnits);
    require(!devices || capacity >= parts.units.size(), CL_INVALID_VALUE);
    for (size_t i = 0; devices && i < parts.units.size(); ++i)
      devices[i] = makeRef<ComputeDevice>(whole, parts.properties, i, parts.units[i])->retainForHost();
    if (countOut) *countOut = static_cast<cl_uint>(parts.units.size());
  });
}

cl_int clRetainDevice(cl_device_id handle) {
  return call([&] {
    if (ComputeDevice& device = ComputeDevice::from(handle); device.parent) device.retainForHost();
  });
}

cl_int clReleaseDevice(cl_device_id handle) {
  return call([&] {
    if (ComputeDevice& device = ComputeDevice::from(handle); device.parent) device.releaseForHost();
  });
}
