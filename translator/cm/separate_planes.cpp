#include "translator/cm/separate_planes.h"

#include <algorithm>

#include "translator/cm/editor.h"

namespace cl2cm::cm {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Value;

constexpr int kChannelCounts[] = {3, 5, 6, 7};

// Whether the pixels of each row fill whole dwords.
bool holdsPlanes(ir::Type block, int channels) {
  const unsigned size = ir::bytesOf(block.scalar);
  return size <= 4 && block.cols % channels == 0 && block.cols > channels && block.cols / channels * size % 4 == 0;
}

bool takesChannel(const Instruction& user, ir::Type block, int channels) {
  const std::vector<int32_t>& pattern = user.attrs.pattern;
  if (user.op != Op::Shuffle || user.operands.size() != 1 || pattern.size() * channels != block.count()) return false;
  for (int i = 0; i < std::ssize(pattern); ++i) {
    if (pattern[i] < 0 || pattern[i] != pattern[0] + i * channels) return false;
  }
  return true;
}

// Whether each channel is the whole of a source.
bool joinsChannels(const Value* data, int channels) {
  if (!data->isOp(Op::Shuffle) || data->def->operands.size() < 2) return false;
  const std::vector<int32_t>& pattern = data->def->attrs.pattern;
  for (int i = 2 * channels; i < std::ssize(pattern); ++i) {
    const int step = pattern[i] - pattern[i - channels];
    if ((step != 0 && step != 1) || step != pattern[i - channels] - pattern[i - 2 * channels]) return false;
  }
  return true;
}

ir::Type planesOf(ir::Type block, int channels) {
  return {block.scalar, static_cast<unsigned>(channels), block.count() / channels};
}

// Where an element of the block stands among the planes.
int32_t inPlanes(int32_t cell, ir::Type planes) { return cell % planes.rows * planes.cols + cell / planes.rows; }

class PlaneSeparator {
 public:
  PlaneSeparator(const LoweredKernel& kernel, ir::Function& function) : kernel_(kernel), editor_(function) {
    ir::walk(*function.body, [&](Instruction& user) {
      for (const Value* operand : user.operands) users_[operand].push_back(&user);
    });
  }

  void run() {
    editor_.run([&](Instruction& access) {
      if ((access.op != Op::LoadBlock && access.op != Op::StoreBlock) || access.isMasked() ||
          !kernel_.placeOf(access.operands[ir::kBaseOperand]).isSurface())
        return false;
      for (const int channels : kChannelCounts) {
        if (holdsPlanes(access.dataType(), channels) && separate(access, channels)) break;
      }
      return false;
    });
  }

 private:
  bool separate(Instruction& access, int channels) {
    const ir::Type block = access.dataType();
    const ir::Type planes = planesOf(block, channels);
    if (access.op == Op::LoadBlock) {
      const std::vector<Instruction*>& users = users_[access.result()];
      if (!std::ranges::all_of(users, [&](const Instruction* user) { return takesChannel(*user, block, channels); }))
        return false;
      access.result()->type = planes;
      for (Instruction* user : users) {
        for (int32_t& cell : user->attrs.pattern) cell = inPlanes(cell, planes);
      }
    } else {
      Value*& data = access.operands[ir::kValueOperand];
      if (!joinsChannels(data, channels)) return false;
      std::vector<int32_t> pattern(block.count());
      for (int32_t cell = 0; cell < std::ssize(pattern); ++cell)
        pattern[inPlanes(cell, planes)] = data->def->attrs.pattern[cell];
      data = editor_.shuffle(data->def->operands, planes, std::move(pattern));
    }
    access.attrs.index = static_cast<int64_t>(BlockForm::Planes);
    access.attrs.offset = block.rows;
    return true;
  }

  const LoweredKernel& kernel_;
  Editor editor_;
  std::unordered_map<const Value*, std::vector<Instruction*>> users_;
};

}  // namespace

void separatePlanes(const LoweredKernel& kernel, ir::Function& function) { PlaneSeparator(kernel, function).run(); }

}  // namespace cl2cm::cm
