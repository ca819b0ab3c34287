#include "common/contract/language_features.h"
#include "translator/survey/survey.h"

namespace cl2cm::survey {

using namespace ir;

uint64_t argumentBits(const Instruction& arg, const KernelSignature& kernel, const Sketch& launch) {
  const auto& [index, offset] = arg.as<ArgAttrs>();
  const SketchedArgument& given = launch.args.at(index);
  if (kernel.args[index].kind == ArgKind::Sampler) return given.sampler;
  uint64_t bits = 0;
  if (offset < given.bytes.size()) {
    given.bytes.copy(reinterpret_cast<char*>(&bits), bytesOf(arg.result()->type.scalar), offset);
  }
  return bits;
}

std::optional<uint64_t> uniformAnswer(const QueryAttrs& query, const KernelSignature& kernel, const Sketch& launch) {
  const uint32_t d = query.dimension;
  const auto [x, y, z] = launch.localSize;
  const bool isUniform =
      launch.globalSize[0] % x == 0 && launch.globalSize[1] % y == 0 && launch.globalSize[2] % z == 0;
  if (!isUniform && (query.what == Query::LocalSize || query.what == Query::NumSubGroups)) return std::nullopt;
  switch (query.what) {
    case Query::GlobalSize: return launch.globalSize.at(d);
    case Query::GlobalOffset: return launch.globalOffset.at(d);
    case Query::WorkDim: return launch.workDim;
    case Query::EnqueuedLocalSize:
    case Query::LocalSize: return launch.localSize.at(d);
    case Query::NumGroups: return (launch.globalSize.at(d) - 1) / launch.localSize.at(d) + 1;
    case Query::MaxSubGroupSize: return std::min<uint64_t>(subGroupSizeOf(kernel), x * y * z);
    case Query::NumSubGroups: return (x * y * z - 1) / subGroupSizeOf(kernel) + 1;
    default: return std::nullopt;
  }
}

uint64_t imageField(ImageField field, const SketchedArgument& image) {
  switch (field) {
    case ImageField::Width: return image.extent[0];
    case ImageField::Height: return image.extent[1];
    case ImageField::Depth: return image.extent[2];
    case ImageField::RowPitch: return image.rowPitch;
    case ImageField::SlicePitch: return uint64_t{image.rowPitch} * image.extent[1];
    case ImageField::ChannelOrder: return image.channelOrder;
    default: return image.channelType;
  }
}

}  // namespace cl2cm::survey
