#include "runtime_shim/cm_backend/placement.h"

#include <algorithm>
#include <cstring>

#include "runtime_shim/core/error.h"

namespace cl2cm::runtime::cm {

uint32_t Placement::aliasClass(uint32_t arg) const {
  return arg < contract_.assumes.args.size() ? contract_.assumes.args[arg].aliasClass : arg;
}

bool Placement::isWritten(uint32_t arg) const {
  return mayWriteAll_ || arg >= launch_.signature->args.size() || launch_.signature->args[arg].written;
}

bool Placement::takesOffsets(const std::vector<uint32_t>& members) const {
  return std::ranges::any_of(contract_.params, [&](const CmParam& param) {
    return param.kind == CmParamKind::BufferOffset && std::ranges::count(members, param.arg) != 0;
  });
}

const Region& Placement::regionOf(uint32_t arg) {
  const auto [entry, isNew] = regions_.try_emplace(aliasClass(arg));
  Region& region = entry->second;
  if (!isNew) return region;
  std::vector<uint32_t> members;
  for (uint32_t i = 0; i < launch_.args.size(); ++i) {
    if (aliasClass(i) == aliasClass(arg) && launch_.args[i].allocation != nullptr) members.push_back(i);
  }
  if (!members.empty() && !placeInPlace(members, region)) placeInCopy(members, region);
  return region;
}

bool Placement::placeInPlace(const std::vector<uint32_t>& members, Region& region) {
  Allocation& allocation = *launch_.args[members[0]].allocation;
  const size_t alignment = takesOffsets(members) ? 16 : kPageBytes;
  size_t begin = allocation.size;
  size_t end = 0;
  for (const uint32_t member : members) {
    const LaunchArg& arg = launch_.args[member];
    if (arg.allocation != &allocation || arg.offset % alignment != 0) return false;
    begin = std::min(begin, arg.offset / kPageBytes * kPageBytes);
    end = std::max(end, arg.offset + arg.size);
  }
  region.data = surfaces_.residentData(allocation) + begin;
  if (std::ranges::any_of(members, [&](uint32_t member) { return isWritten(member); }))
    writtenInPlace_.push_back(&allocation);
  region.size = end - begin;
  for (const uint32_t member : members) region.offsets[member] = launch_.args[member].offset - begin;
  return true;
}

// Each run of overlapping arguments starts a page of the copy.
void Placement::placeInCopy(std::vector<uint32_t> members, Region& region) {
  std::ranges::sort(members, {}, [&](uint32_t member) { return launch_.args[member].data(); });
  std::byte* runBegin = nullptr;
  std::byte* runEnd = nullptr;
  size_t runOffset = 0;
  for (const uint32_t member : members) {
    const LaunchArg& arg = launch_.args[member];
    if (arg.data() >= runEnd) {
      runBegin = arg.data();
      runOffset = roundUp(region.size, kPageBytes);
    }
    if ((arg.data() - runBegin) % 16 != 0) {
      throw Error{CL_OUT_OF_RESOURCES, "arguments that overlap must start a multiple of 16 bytes apart on a CM device"};
    }
    runEnd = std::max(runEnd, arg.data() + arg.size);
    region.offsets[member] = runOffset + (arg.data() - runBegin);
    region.size = runOffset + (runEnd - runBegin);
  }
  region.data = copies_.emplace_back(std::make_unique<Pages>(surfaces_, region.size), &region).pages->data();
  for (const auto& [member, offset] : region.offsets) {
    const LaunchArg& arg = launch_.args[member];
    surfaces_.syncToHost(*arg.allocation, false);
    std::memcpy(region.data + offset, arg.data(), arg.size);
  }
}

void Placement::finish() {
  for (Allocation* allocation : writtenInPlace_) surfaces_.markWritten(*allocation);
  for (const Copy& copy : copies_) {
    for (const auto& [member, offset] : copy.region->offsets) {
      if (!isWritten(member)) continue;
      const LaunchArg& arg = launch_.args[member];
      surfaces_.syncToHost(*arg.allocation, true);
      std::memcpy(arg.data(), copy.region->data + offset, arg.size);
    }
  }
}

}  // namespace cl2cm::runtime::cm
