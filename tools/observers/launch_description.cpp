#include "tools/observers/launch_description.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <numeric>
#include <set>

#include "tools/replay_case/capture_channel.h"

namespace cl2cm::observers {
namespace {

using runtime::Allocation;

bool isShared(const LaunchArg& arg) { return arg.allocation && arg.allocation->sharing != runtime::Sharing::None; }

// A shared allocation is one block, whole. Each argument in it stands for the bytes up to the next one.
void placePointer(const Launch& launch, size_t index, diff::CaseArgument& captured, std::vector<Region>& regions) {
  const LaunchArg& arg = launch.args[index];
  const Allocation& allocation = *arg.allocation;
  if (regions.empty() || regions.back().begin != allocation.data)
    regions.push_back({allocation.data, allocation.size, nullptr, true});
  size_t end = allocation.size;
  bool isFirst = true;
  for (size_t i = 0; i < launch.signature->args.size(); ++i) {
    const LaunchArg& other = launch.args[i];
    if (other.allocation != &allocation || launch.signature->args[i].kind == ArgKind::Image) continue;
    if (other.offset > arg.offset) end = std::min(end, other.offset);
    isFirst &= other.offset >= arg.offset;
  }
  captured.block = regions.size() - 1;
  captured.offset = isFirst ? arg.offset % std::max(launch.signature->args[index].size, 1U) : arg.offset;
  captured.lead = arg.offset - captured.offset;
  captured.size = end - captured.offset;
}

bool holdsInitialValues(const LaunchArg& arg, const ProgramVariables& variables) {
  std::string now(reinterpret_cast<const char*>(arg.data()), arg.size);
  for (const uint64_t at : variables.pointers) {
    uintptr_t pointer = 0;
    std::memcpy(&pointer, &now[at], sizeof pointer);
    pointer -= reinterpret_cast<uintptr_t>(arg.data());
    std::memcpy(&now[at], &pointer, sizeof pointer);
  }
  return now.starts_with(variables.bytes) && now.find_first_not_of('\0', variables.bytes.size()) == std::string::npos;
}

// Adds the shared allocations to which pointers in values and in memory lead. Any aligned word may be one.
class PointerSearch {
 public:
  PointerSearch(const Launch& launch, diff::LaunchCase& captured, std::vector<Region>& regions)
      : all_(launch.sharedAllocations), captured_(captured), regions_(regions) {
    for (const Region& region : regions) known_.insert(region.begin);
    std::set<uint32_t> blocks;
    for (size_t i = 0; i < launch.signature->args.size(); ++i) {
      const diff::CaseArgument& arg = captured.args[i];
      const ArgInfo& info = launch.signature->args[i];
      if (info.kind == ArgKind::Value) {
        pending_.push_back({static_cast<const std::byte*>(launch.args[i].value), arg.size, info.name, true});
      } else if (arg.block && info.kind != ArgKind::Image && blocks.insert(*arg.block).second) {
        pending_.push_back({regions[*arg.block].begin, regions[*arg.block].size, info.name, true});
      }
    }
  }

  void run() {
    for (; !pending_.empty(); pending_.pop_front()) {
      const Stretch& stretch = pending_.front();
      for (size_t at = 0; at + sizeof(void*) <= stretch.size; at += sizeof(void*)) {
        const std::byte* pointer = nullptr;
        std::memcpy(static_cast<void*>(&pointer), stretch.bytes + at, sizeof pointer);
        const Allocation* found = allocationAt(pointer);
        if (!found || !known_.insert(found->data).second) continue;
        const std::string root = stretch.isArgument ? stretch.root + "@" + std::to_string(at) : stretch.root;
        add(*found, stretch.isArgument ? root : root + "#" + std::to_string(++furtherCount_));
        pending_.push_back({found->data, found->size, root, false});
      }
    }
  }

 private:
  struct Stretch {
    const std::byte* bytes;
    size_t size;
    std::string root;
    bool isArgument;
  };

  const Allocation* allocationAt(const std::byte* pointer) const {
    if (pointer < all_.front()->data || pointer > all_.back()->data + all_.back()->size) return nullptr;
    const Allocation* before = *(std::ranges::upper_bound(all_, pointer, std::less(), &Allocation::data) - 1);
    return pointer <= before->data + before->size ? before : nullptr;
  }

  void add(const Allocation& allocation, const std::string& name) {
    captured_.signature.args.push_back({.name = name, .kind = ArgKind::GlobalBuffer, .size = 1});
    captured_.args.push_back({.block = regions_.size(), .size = allocation.size, .isReached = true});
    regions_.push_back({allocation.data, allocation.size, nullptr, true});
  }

  std::span<Allocation* const> all_;
  diff::LaunchCase& captured_;
  std::vector<Region>& regions_;
  std::set<const std::byte*> known_;
  std::deque<Stretch> pending_;
  size_t furtherCount_ = 0;
};

void placeBuffers(const Launch& launch, diff::LaunchCase& captured, std::vector<Region>& regions) {
  std::vector<size_t> order(captured.args.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return launch.args[i].data(); });
  for (const size_t i : order) {
    const LaunchArg& arg = launch.args[i];
    if (!arg.allocation || launch.signature->args[i].kind == ArgKind::Image) continue;
    if (arg.isUnbounded()) {
      const std::byte* pointer = arg.data();
      captured.args[i].value.assign(reinterpret_cast<const char*>(&pointer), sizeof pointer);
      continue;
    }
    if (isShared(arg)) {
      placePointer(launch, i, captured.args[i], regions);
      continue;
    }
    if (regions.empty() || arg.data() >= regions.back().begin + regions.back().size) regions.push_back({arg.data()});
    captured.args[i].block = regions.size() - 1;
    captured.args[i].offset = arg.data() - regions.back().begin;
    regions.back().size = std::max(regions.back().size, captured.args[i].offset + arg.size);
  }
}

void placeImage(const LaunchArg& arg, diff::CaseArgument& captured, std::vector<Region>& regions) {
  const std::array<uint32_t, 3> extent{static_cast<uint32_t>(arg.image.width), static_cast<uint32_t>(arg.image.height),
                                       static_cast<uint32_t>(arg.image.depth)};
  captured.image = {arg.format.image_channel_order, arg.format.image_channel_data_type, extent};
  captured.size = uint64_t{diff::pixelBytes(captured.image.channelOrder, captured.image.channelType)} * extent[0] *
                  extent[1] * extent[2];
  const auto same = std::ranges::find_if(regions, [&](const Region& region) {
    return region.image && region.begin == arg.data() && region.size == captured.size &&
           region.image->image.width == arg.image.width &&
           region.image->format.image_channel_data_type == captured.image.channelType;
  });
  captured.block = same - regions.begin();
  if (same == regions.end()) regions.push_back({arg.data(), captured.size, &arg});
}

}  // namespace

void Region::copyTo(int file, uint64_t place, uint64_t offset, uint64_t count) const {
  const char* bytes = reinterpret_cast<const char*>(begin);
  if (!image) return diff::writeAt(file, place, {bytes + offset, count});
  const CpuImage& shape = image->image;
  const uint64_t rowBytes = size / shape.height / shape.depth;
  std::string pixels;
  for (uint64_t at = offset, end = offset + count; at < end;) {
    const uint64_t row = at / rowBytes;
    const uint64_t length = std::min(end, (row + 1) * rowBytes) - at;
    pixels.append(bytes + row / shape.height * shape.slicePitch + row % shape.height * shape.rowPitch + at % rowBytes,
                  length);
    at += length;
    if (at < end && pixels.size() < diff::kWindowBytes) continue;
    diff::writeAt(file, std::exchange(place, place + pixels.size()), pixels);
    pixels.clear();
  }
}

diff::LaunchCase describeLaunch(const Launch& launch, std::vector<Region>& regions) {
  diff::LaunchCase captured{.signature = *launch.signature,
                            .specialization = *launch.specialization,
                            .workDim = launch.workDim,
                            .globalSize = launch.globalSize,
                            .globalOffset = launch.globalOffset};
  // A kernel that can see its group must get the one that was chosen here.
  if (launch.localSizeGiven || launch.signature->observesGroup) {
    std::ranges::copy(launch.localSize, captured.localSize.begin());
  }
  for (size_t i = 0; i < launch.signature->args.size(); ++i) {
    const LaunchArg& arg = launch.args[i];
    captured.args.push_back({.sampler = arg.sampler, .size = arg.size});
    if (launch.signature->args[i].kind == ArgKind::Value) {
      captured.args[i].value.assign(static_cast<const char*>(arg.value), arg.size);
    }
  }
  if (const size_t last = launch.signature->hostArgCount(); last < captured.args.size())
    captured.hasInitialVariables = holdsInitialValues(launch.args[last], launch.program->result.variables);
  placeBuffers(launch, captured, regions);
  for (size_t i = 0; i < captured.args.size(); ++i) {
    if (launch.signature->args[i].kind == ArgKind::Image) placeImage(launch.args[i], captured.args[i], regions);
  }
  if (!launch.sharedAllocations.empty()) PointerSearch(launch, captured, regions).run();
  for (const Region& region : regions)
    captured.blocks.push_back(
        {.size = region.size, .address = region.isShared ? reinterpret_cast<uintptr_t>(region.begin) : 0});
  captured.guessWrites();
  return captured;
}

}  // namespace cl2cm::observers
