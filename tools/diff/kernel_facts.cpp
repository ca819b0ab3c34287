#include "tools/diff/kernel_facts.h"

#include <algorithm>

#include "common/contract/serialization.h"

namespace cl2cm::diff {
namespace {

// Copying less than this is quicker than asking.
constexpr uint64_t kLeastSurveyedBytes = 4 << 20;
// A fault in the translation most likely strays a little.
constexpr int64_t kMarginBytes = 64 << 10;

}  // namespace

survey::Sketch sketchOf(const LaunchCase& launch, bool withMemory) {
  survey::Sketch sketch{launch.workDim, launch.globalSize, launch.globalOffset};
  if (launch.localSize[0] != 0) sketch.localSize = launch.localSize;
  for (const CaseArgument& arg : launch.args) {
    const ImageShape& image = arg.image;
    sketch.args.push_back({.bytes = arg.value,
                           .size = arg.size,
                           .sampler = arg.sampler,
                           .channelOrder = image.channelOrder,
                           .channelType = image.channelType,
                           .extent = image.extent,
                           .rowPitch = pixelBytes(image.channelOrder, image.channelType) * image.extent[0]});
    if (!withMemory || !arg.block) continue;
    sketch.args.back().bytes.assign(launch.memory->data() + launch.blocks[*arg.block].place + arg.offset, arg.size);
  }
  return sketch;
}

const std::optional<survey::KernelTraits>& KernelFacts::traits(const LaunchCase& launch) {
  const auto [entry, isNew] = traits_.try_emplace(keyOf(launch));
  if (isNew) {
    survey::Answer reply =
        surveyor_.ask({survey::Question::Traits, launch.programId, "", launch.signature.name}, *launch.program);
    if (reply.failure.empty()) entry->second = std::move(reply.traits);
  }
  return entry->second;
}

std::optional<std::vector<CaseBlock>> KernelFacts::touchedBlocks(const LaunchCase& launch) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < launch.args.size(); ++i) {
    if (launch.args[i].block && launch.signature.args[i].kind != ArgKind::Image) bytes += launch.args[i].size;
  }
  if (bytes < kLeastSurveyedBytes || opaque_.contains(keyOf(launch)) || launch.needsAddresses() ||
      launch.variablesBlock())
    return std::nullopt;
  const survey::Answer reply = surveyor_.ask({.question = survey::Question::Footprint,
                                              .programId = launch.programId,
                                              .kernel = launch.signature.name,
                                              .launch = sketchOf(launch),
                                              .specialization = encode(launch.specialization)},
                                             *launch.program);
  if (!reply.footprint) {
    distrust(launch);
    return std::nullopt;
  }
  std::vector<CaseBlock> blocks;
  for (const CaseBlock& block : launch.blocks) blocks.push_back({block.size, block.size, 0, false, 0, block.address});
  for (size_t i = 0; i < launch.args.size(); ++i) {
    const CaseArgument& arg = launch.args[i];
    if (!arg.block) continue;
    CaseBlock& block = blocks[*arg.block];
    const survey::Reach& reach = reply.footprint->at(i);
    if (launch.signature.args[i].kind == ArgKind::Image) {
      block = launch.blocks[*arg.block];
    } else if (!reach.touched.empty()) {
      const auto place = [&](int64_t offset, int64_t margin) {
        return static_cast<uint64_t>(std::clamp<__int128>(__int128{offset} + arg.offset + margin, 0, block.size));
      };
      const int64_t margin = kMarginBytes + launch.signature.args[i].size;
      block.begin = std::min(block.begin, place(reach.touched.begin, -margin));
      block.end = std::max(block.end, place(reach.touched.end, margin));
      block.expectsWrites |= reach.isWritten;
    }
  }
  for (CaseBlock& block : blocks) block.begin = std::min(block.begin, block.end);
  return blocks;
}

}  // namespace cl2cm::diff
