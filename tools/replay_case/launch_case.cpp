#include "tools/replay_case/launch_case.h"

#include <CL/cl.h>

#include <algorithm>

#include "common/contract/image_formats.h"

namespace cl2cm::diff {
namespace {

// A runner maps each block on a page, and a kernel that strays a little does not reach the next one.
constexpr uint64_t kPageBytes = 64 << 10;

uint64_t roomFor(const CaseBlock& block) { return (block.size / kPageBytes + 2) * kPageBytes; }

struct Named {
  const char* name;
  uint32_t size;
};

// Indexed from kOrderR, with the number of channels.
constexpr Named kOrders[] = {{"R", 1},    {"A", 1},    {"RG", 2},   {"RA", 2},        {"RGB", 1},
                             {"RGBA", 4}, {"BGRA", 4}, {"ARGB", 4}, {"INTENSITY", 1}, {"LUMINANCE", 1}};
// Indexed from kSnormInt8, with their bytes. A packed type counts as one channel.
constexpr Named kTypes[] = {
    {"SNORM_INT8", 1},      {"SNORM_INT16", 2},      {"UNORM_INT8", 1},     {"UNORM_INT16", 2},  {"UNORM_SHORT_565", 2},
    {"UNORM_SHORT_555", 2}, {"UNORM_INT_101010", 4}, {"SIGNED_INT8", 1},    {"SIGNED_INT16", 2}, {"SIGNED_INT32", 4},
    {"UNSIGNED_INT8", 1},   {"UNSIGNED_INT16", 2},   {"UNSIGNED_INT32", 4}, {"HALF_FLOAT", 2},   {"FLOAT", 4}};

}  // namespace

std::optional<uint32_t> LaunchCase::variablesBlock() const {
  const auto found = std::ranges::find_if(signature.args, &ArgInfo::holdsVariables);
  return found != signature.args.end() ? args[found - signature.args.begin()].block : std::nullopt;
}

bool LaunchCase::needsAddresses() const {
  return std::ranges::any_of(args, [&](const CaseArgument& arg) {
    return arg.block && blocks[*arg.block].address != 0 && arg.block != variablesBlock() &&
           (signature.followsPointers || arg.offset + arg.lead != 0);
  });
}

bool LaunchCase::mayWrite(size_t arg) const {
  const ArgInfo& info = signature.args[arg];
  if (!args[arg].block) return false;
  if (info.kind == ArgKind::Image) return info.access != ImageAccess::ReadOnly;
  if (signature.followsPointers && blocks[*args[arg].block].address != 0) return true;
  // The translator's own analysis is under test, so it does not excuse a pointer that is not const.
  return info.kind == ArgKind::GlobalBuffer && (info.written || !(info.typeQualifiers & CL_KERNEL_ARG_TYPE_CONST));
}

bool LaunchCase::mayWriteBlock(size_t block) const {
  for (size_t arg = 0; arg < args.size(); ++arg) {
    if (args[arg].block == block && mayWrite(arg)) return true;
  }
  return false;
}

void LaunchCase::guessWrites() {
  for (CaseBlock& block : blocks) block.expectsWrites = false;
  for (size_t arg = 0; arg < args.size(); ++arg) {
    const ArgInfo& info = signature.args[arg];
    if (!mayWrite(arg) || !info.written || (info.typeQualifiers & CL_KERNEL_ARG_TYPE_CONST)) continue;
    blocks[*args[arg].block].expectsWrites = true;
  }
}

// The written blocks come first, so that launch after launch fills the same pages of an outcome's memory.
void LaunchCase::layOut() {
  uint64_t next = kPageBytes;
  for (const bool written : {true, false}) {
    for (CaseBlock& block : blocks) {
      if (block.expectsWrites == written) block.place = std::exchange(next, next + roomFor(block));
    }
  }
}

uint64_t LaunchCase::memoryBytes() const {
  uint64_t bytes = kPageBytes;
  for (const CaseBlock& block : blocks) bytes = std::max(bytes, block.place + roomFor(block));
  return bytes;
}

std::string_view Outcome::read(const LaunchCase& launch, size_t block, uint64_t offset, uint64_t size) const {
  if (fetch) return fetch(block, offset, size);
  return {(changed[block] ? memory : launch.memory)->data() + launch.blocks[block].place + offset, size};
}

uint32_t pixelBytes(uint32_t channelOrder, uint32_t channelType) {
  if (!isSupportedImageFormat(channelOrder, channelType)) return 0;
  return kOrders[channelOrder - kOrderR].size * kTypes[channelType - kSnormInt8].size;
}

std::string imageFormatName(const ImageShape& image) {
  return std::string(kOrders[image.channelOrder - kOrderR].name) + "/" + kTypes[image.channelType - kSnormInt8].name;
}

}  // namespace cl2cm::diff
