#include "translator/cm/report/remarks.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace cl2cm::cm {
namespace {

using ir::Op;
using Kind = passes::Remark::Kind;
using Where = ir::Placement::Kind;

passes::Remark onBlock(const ir::Instruction& access, const std::string& name) {
  const ir::Type data = access.dataType();
  const bool reads = !access.isStore();
  if (access.op == Op::ReadPlanes || access.op == Op::WritePlanes) {
    return {Kind::Select, access.location,
            fmt::format("the {} channels of {} are {} as planes, since a select with that stride is slow", data.rows,
                        name, reads ? "read" : "written"),
            ""};
  }
  const std::string what = fmt::format("{} x {} bytes of {} are {}", data.rows, data.cols * ir::bytesOf(data.scalar),
                                       name, reads ? "read" : "written");
  if (const auto* window = std::get_if<ir::WindowAttrs>(&access.attrs)) {
    if (!window->view)
      return {Kind::Block, access.location, what + " by block messages, and row by row at an edge", ""};
    return {Kind::Block, access.location, what + " as media blocks of a 2-D surface, or else row by row", ""};
  }
  if (access.op == Op::ReadTile || access.op == Op::WriteTile)
    return {Kind::Block, access.location, what + " as media blocks of a 2-D surface", ""};
  const ir::OwordForm form = access.as<ir::OwordAttrs>().form;
  if (asCountedMask(access.operands[ir::kMaskOperand]))
    return {Kind::Block, access.location,
            what + " by block messages, and by scatters at the end of a row or if unaligned", ""};
  if (form == ir::OwordForm::Partial) {
    return {Kind::Block, access.location,
            what + (reads ? " by block messages, for idle lanes too"
                          : " by scatters whenever a lane is idle or a row is unaligned"),
            "compare the position with an argument, so that one test per thread can rule out idle lanes"};
  }
  if (form != ir::OwordForm::Unaligned) return {Kind::Block, access.location, what + " by block messages", ""};
  if (reads) {
    return {Kind::Block, access.location, what + " from the dword below and shifted, as their alignment is unknown",
            "make each row start at a multiple of 4 bytes"};
  }
  return {Kind::Gather, access.location, what + " by scatters whenever a row is not whole, aligned 16-byte pieces",
          "make each row start at a multiple of 16 bytes"};
}

passes::Remark onVariable(const LoweredKernel& kernel, const ir::Instruction& variable) {
  const ir::Placement place = kernel.placeOf(variable.result());
  const std::string what =
      fmt::format("{} takes {} bytes a thread", nameOf(kernel.simd, variable.result()), place.size);
  if (place.kind == Where::Registers) return {Kind::Select, variable.location, what + " and lives in registers", ""};
  return {Kind::Gather, variable.location, what + ", too many for registers, so it lives in a scratch buffer",
          "make the array smaller, or its elements narrower"};
}

// Of neighbouring elements that the vectoriser took for a block.
passes::Remark onLostBlock(const ir::Instruction& access, bool isLocal) {
  const std::string what = access.isStore() ? "a scatter: " : "a gather: ";
  if (isLocal) {
    return {Kind::Gather, access.location,
            what + "local memory moves in blocks only as aligned 16-byte pieces, with no idle lane",
            "start each row of local memory at a multiple of 16 bytes, and keep its accesses out of conditions"};
  }
  return {Kind::Gather, access.location, what + "some lanes may be idle, or the rows are too short for a block message",
          "compare the position with an argument, so that one test per thread can rule out idle lanes"};
}

}  // namespace

void describeAccesses(const LoweredKernel& kernel, KernelSummary& summary) {
  std::vector<const ir::Instruction*> accesses;
  std::vector<passes::Remark> own;
  bool hasMasks = kernel.simd.module.functions.size() > 1;
  ir::walk(*kernel.simd.entry().body, [&](const ir::Instruction& instruction) {
    if (instruction.op == Op::Variable) own.push_back(onVariable(kernel, instruction));
    if (instruction.isAccess()) accesses.push_back(&instruction);
    for (const ir::Value* operand : instruction.operands)
      hasMasks |= operand->type.scalar == ir::Scalar::Bool && !operand->type.isScalar();
  });
  const auto keyOf = [](ir::Location at, bool isStore) { return std::tuple(at.file, at.line, at.column, isStore); };
  std::map<decltype(keyOf({}, false)), const ir::Instruction*> firstAt;
  for (const ir::Instruction* access : accesses) firstAt.emplace(keyOf(access->location, access->isStore()), access);
  std::vector<passes::Remark>& remarks = summary.remarks = kernel.simd.remarks;
  // Lowering turns masks into counts of lanes, and moves local memory into registers.
  std::erase_if(remarks, [&](const passes::Remark& remark) {
    if (remark.block) return !firstAt.contains(keyOf(remark.block->location, remark.block->isStore));
    return remark.kind == Kind::Divergence && !hasMasks;
  });
  for (passes::Remark& remark : remarks) {
    const auto served =
        remark.block ? firstAt.find(keyOf(remark.block->location, remark.block->isStore)) : firstAt.end();
    if (served == firstAt.end() || ir::hasTrait(served->second->op, ir::kBlock)) continue;
    const ir::Location location = remark.location;
    remark = onLostBlock(*served->second, served->second->space() == ir::Space::Local);
    remark.location = location;
  }
  std::set<uint32_t> explainedLines;
  for (const passes::Remark& remark : remarks) {
    if (remark.kind == Kind::Gather) explainedLines.insert(remark.location.line);
  }

  for (const ir::Instruction* access : accesses) {
    const ir::Value* base = access->operands[ir::kBaseOperand];
    const ir::Placement place = kernel.placeOf(base);
    const ir::Type data = access->dataType();
    if (place.kind == Where::Registers) {
      if (access->op != Op::Store || data.isScalar()) continue;
      own.push_back({Kind::Gather, access->location,
                     nameOf(kernel.simd, base) + " is written lane by lane, as iselect cannot be assigned to",
                     "use an index that is the same for neighbouring work-items"});
      continue;
    }
    const bool isBlock = ir::hasTrait(access->op, ir::kBlock);
    summary.accesses.push_back({isBlock           ? AccessSummary::Kind::Block
                                : data.isScalar() ? AccessSummary::Kind::Scalar
                                                  : AccessSummary::Kind::Scattered,
                                access->location});
    if (isBlock && place.isSurface()) own.push_back(onBlock(*access, nameOf(kernel.simd, base)));
    if (!isBlock && !data.isScalar() && place.kind != Where::Scratch && !explainedLines.contains(access->location.line))
      own.push_back(onLostBlock(*access, place.kind == Where::Slm));
    if (access->op == Op::Atomic && data.scalar == ir::Scalar::I64) {
      own.push_back({Kind::Gather, access->location,
                     "each 64-bit update takes a lock, as surfaces and SLM have 32-bit atomics only",
                     "use 32-bit atomics, or combine a group's values first"});
    }
  }
  remarks.insert(remarks.end(), own.begin(), own.end());
}

}  // namespace cl2cm::cm
