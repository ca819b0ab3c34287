#include "runtime_shim/gpu_backend/placement.h"

#include <algorithm>

namespace cl2cm::runtime::gpu {

ArgumentPlacement::~ArgumentPlacement() {
  if (!copies_.empty()) gpu_.awaitQueued();
}

uint32_t ArgumentPlacement::aliasClass(uint32_t arg) const {
  return arg < contract_.assumes.args.size() ? contract_.assumes.args[arg].aliasClass : arg;
}

bool ArgumentPlacement::isWritten(uint32_t arg) const {
  return mayWriteAll_ || arg >= launch_.signature->args.size() || launch_.signature->args[arg].written;
}

bool ArgumentPlacement::takesOffsets(const std::vector<uint32_t>& members) const {
  return std::ranges::any_of(contract_.params, [&](const CmParam& param) {
    return param.kind == CmParamKind::BufferOffset && std::ranges::count(members, param.arg) != 0;
  });
}

const AliasRegion& ArgumentPlacement::regionOf(uint32_t arg) {
  const auto [entry, isNew] = regions_.try_emplace(aliasClass(arg));
  AliasRegion& region = entry->second;
  if (!isNew) return region;
  std::vector<uint32_t> members;
  for (uint32_t i = 0; i < launch_.args.size(); ++i) {
    if (aliasClass(i) == aliasClass(arg) && launch_.args[i].allocation != nullptr) members.push_back(i);
  }
  if (!members.empty() && !placeInPlace(members, region)) placeInCopy(members, region);
  return region;
}

// A host may lend the same memory for several buffers.
bool ArgumentPlacement::overlapsAnotherAllocation(uint32_t arg) const {
  const LaunchArg& own = launch_.args[arg];
  return own.allocation->ownedByHost && std::ranges::any_of(launch_.args, [&](const LaunchArg& other) {
           return other.allocation != nullptr && other.allocation != own.allocation && other.size > 0 &&
                  other.data() < own.data() + own.size && own.data() < other.data() + other.size;
         });
}

std::byte* ArgumentPlacement::addressOf(uint32_t arg) {
  const LaunchArg& argument = launch_.args[arg];
  if (argument.allocation == nullptr || argument.isUnbounded()) return argument.data();
  if (overlapsAnotherAllocation(arg)) {
    const AliasRegion& region = regionOf(arg);
    gpu_.keepResident(region.data, region.size);
    return region.data + region.offsets.at(arg);
  }
  std::byte* data = residentData(gpu_, *argument.allocation, Reach::ByAddress);
  if (isWritten(arg)) writtenInPlace_.emplace_back(argument.allocation, Reach::ByAddress);
  return data + argument.offset;
}

void ArgumentPlacement::exposeSharedMemory() {
  for (Allocation* allocation : launch_.sharedAllocations) {
    residentData(gpu_, *allocation, Reach::ByAddress);
    writtenInPlace_.emplace_back(allocation, Reach::ByAddress);
  }
}

bool ArgumentPlacement::placeInPlace(const std::vector<uint32_t>& members, AliasRegion& region) {
  Allocation& allocation = *launch_.args[members[0]].allocation;
  const size_t start = gpu_.facts().bufferAlignment;
  const size_t alignment = takesOffsets(members) ? 16 : start;
  size_t begin = allocation.size;
  size_t end = 0;
  for (const uint32_t member : members) {
    const LaunchArg& arg = launch_.args[member];
    if (arg.allocation != &allocation || arg.offset % alignment != 0) return false;
    begin = std::min(begin, arg.offset / start * start);
    end = std::max(end, arg.offset + arg.size);
  }
  region.data = residentData(gpu_, allocation, Reach::BySurface) + begin;
  if (std::ranges::any_of(members, [&](uint32_t member) { return isWritten(member); }))
    writtenInPlace_.emplace_back(&allocation, Reach::BySurface);
  region.size = end - begin;
  for (const uint32_t member : members) region.offsets[member] = launch_.args[member].offset - begin;
  return true;
}

// Each run of overlapping arguments starts a page of the copy.
void ArgumentPlacement::placeInCopy(std::vector<uint32_t> members, AliasRegion& region) {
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
  region.data = copies_.emplace_back(allocateOnGpu(gpu_, region.size), &region).block.get();
  for (const auto& [member, offset] : region.offsets) {
    const LaunchArg& arg = launch_.args[member];
    syncToHost(*arg.allocation, false);
    gpu_.copy(region.data + offset, arg.data(), arg.size);
  }
}

void ArgumentPlacement::finish() {
  for (const auto& [allocation, reach] : writtenInPlace_) markWritten(gpu_, *allocation, reach);
  for (const Copy& copy : copies_) {
    for (const auto& [member, offset] : copy.region->offsets) {
      if (!isWritten(member)) continue;
      const LaunchArg& arg = launch_.args[member];
      syncToHost(*arg.allocation, true);
      gpu_.copy(arg.data(), copy.region->data + offset, arg.size);
    }
  }
}

}  // namespace cl2cm::runtime::gpu
