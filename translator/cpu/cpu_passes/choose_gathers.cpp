#include <algorithm>
#include <bit>
#include <unordered_set>

#include "common/contract/cpu_kernel_abi.h"
#include "translator/analysis/scalars.h"
#include "translator/cpu/cpu_passes/cpu_passes.h"

namespace cl2cm::cpu {

using namespace ir;
using Way = GatherAttrs::Way;

namespace {

constexpr unsigned kFewestLanes = 8;
constexpr int64_t kMaxTableEntries = kCpuLargestTable / 4;
constexpr int64_t kMaxWordTable = 128;
// Each needs branches of its own.
constexpr unsigned kMaxWindowRows = 48;

// Each register of a table costs a permute, however few lanes there are.
std::optional<Way> wayToLookUp(const devices::Device& device, Type data, int64_t tableBytes) {
  const unsigned size = bytesOf(data.scalar);
  const bool permutes = device.narrowestPermute != 0 && size >= device.narrowestPermute && size <= 4;
  if (permutes && tableBytes <= kMaxTableEntries * size &&
      (size * data.cols >= device.registerBytes || (size < 4 && tableBytes <= 32 * int64_t{data.cols})))
    return Way::WideTable;
  const bool fits =
      size == 4 ? device.hasGathers && tableBytes <= kMaxWordTable
                : size == 1 && device.picksBytes && tableBytes <= std::min(kMaxTableEntries, 16 * int64_t{data.cols});
  return fits ? std::optional(Way::Table) : std::nullopt;
}

// A guess at whether neighbouring lanes have offsets close to each other, as they do when a picture is scaled.
bool seemsClose(const Value* offset) {
  constexpr int64_t kNearBytes = 4;
  std::unordered_set<const Value*> seen;
  for (std::vector pending{offset}; !pending.empty();) {
    const Value* value = pending.back();
    pending.pop_back();
    if (value->type.cols == 1 || value->isOp(Op::Broadcast) || value->isSplat() || !seen.insert(value).second) continue;
    if (value->isConstant()) {
      if (isInteger(value->type.scalar) && value->element(1) - value->element(0) > 2 * kNearBytes) return false;
      continue;
    }
    if (!value->hasTrait(kElementwise)) return false;
    // A step of several bytes or rows; a later division may scale it down again, but that is rare.
    const auto scaling = analysis::asScaling(value);
    const bool scalesLittle = scaling && scaling->second > 0 && scaling->second <= kNearBytes;
    if ((value->isOp(Op::Mul) || value->isOp(Op::Shl)) && !scalesLittle) return false;
    pending.insert(pending.end(), value->def->operands.begin() + (value->isOp(Op::Select) ? 1 : 0),
                   value->def->operands.end());
  }
  return true;
}

class GatherChooser {
 public:
  explicit GatherChooser(const devices::Device& device) : device_(device) {}

  std::optional<GatherAttrs> choose(const Instruction& load) {
    const AccessAttrs access = load.access();
    const Type data = load.result()->type;
    const Value* offsets = load.operands[kOffsetOperand];
    const int64_t size = bytesOf(data.scalar);
    if (data.cols >= kFewestLanes && !access.compact) {
      const analysis::Range range = scalars_.range(offsets);
      const int64_t bytes = range.within(INT32_MIN, INT32_MAX) ? range.hi - range.lo + size : INT64_MAX;
      if (const std::optional<Way> way = wayToLookUp(device_, data, bytes))
        return GatherAttrs{*way, range.lo, bytes, access};
      const bool fitsWindow = device_.hasGathers && std::has_single_bit(data.cols) && size <= 4 &&
                              offsets->type.scalar == Scalar::I32 && windowRows_ < kMaxWindowRows;
      if (fitsWindow && !access.maybeContiguous && seemsClose(offsets)) {
        windowRows_ += data.rows;
        return GatherAttrs{.way = Way::Window, .access = access};
      }
    }
    if (size == 2 && device_.hasGathers && !load.isMasked() && readsWholeShorts(load))
      return GatherAttrs{.way = Way::Shorts, .access = access};
    return std::nullopt;
  }

 private:
  bool readsWholeShorts(const Instruction& load) {
    const auto isEven = [&](const Value* offset) { return scalars_.range(offset).alignment(2) == 2; };
    const Value* base = load.operands[kBaseOperand];
    while (base->isOp(Op::PtrAdd) && isEven(base->operand(1))) base = base->operand(0);
    return base->isOp(Op::Buffer) && isEven(load.operands[kOffsetOperand]);
  }

  const devices::Device& device_;
  analysis::Scalars scalars_;
  unsigned windowRows_ = 0;
};

}  // namespace

void chooseGathers(const PassContext& context, Function& function) {
  GatherChooser chooser(context.device);
  walk(*function.body, [&](Instruction& in) {
    if (in.op != Op::Load || in.result()->type.cols == 1 || !in.operands[kBaseOperand]->type.isScalar()) return;
    const std::optional<GatherAttrs> chosen = in.access().isVolatile ? std::nullopt : chooser.choose(in);
    if (!chosen) return;
    in.op = Op::Gather;
    in.attrs = *chosen;
  });
}

}  // namespace cl2cm::cpu
