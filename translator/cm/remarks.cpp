#include "translator/cm/remarks.h"

#include <fmt/format.h>

namespace cl2cm::cm {
namespace {

using ir::Op;
using Kind = passes::Remark::Kind;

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
  if (access.op == Op::ReadTile || access.op == Op::WriteTile)
    return {Kind::Block, access.location, what + " as media blocks of a 2-D surface", ""};
  const ir::OwordForm form = access.as<ir::OwordAttrs>().form;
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

}  // namespace

void addRemarks(const LoweredKernel& kernel, std::vector<passes::Remark>& remarks) {
  ir::walk(*kernel.simd.entry().body, [&](const ir::Instruction& instruction) {
    if (instruction.op == Op::Variable) {
      const ir::Placement place = kernel.placeOf(instruction.result());
      const std::string what =
          fmt::format("{} takes {} bytes a thread", nameOf(kernel.simd, instruction.result()), place.size);
      if (place.kind == ir::Placement::Kind::Registers) {
        remarks.push_back({Kind::Select, instruction.location, what + " and lives in registers", ""});
      } else {
        remarks.push_back({Kind::Gather, instruction.location,
                           what + ", too many for registers, so it lives in a scratch buffer",
                           "make the array smaller, or its elements narrower"});
      }
    }
    if (!instruction.isAccess()) return;
    const ir::Value* base = instruction.operands[ir::kBaseOperand];
    const ir::Placement place = kernel.placeOf(base);
    if (place.isSurface() && ir::hasTrait(instruction.op, ir::kBlock)) {
      remarks.push_back(onBlock(instruction, nameOf(kernel.simd, base)));
    } else if (instruction.op == Op::Atomic && instruction.dataType().scalar == ir::Scalar::I64) {
      remarks.push_back({Kind::Gather, instruction.location,
                         "each 64-bit update takes a lock, as surfaces and SLM have 32-bit atomics only",
                         "use 32-bit atomics, or combine a group's values first"});
    } else if (place.kind == ir::Placement::Kind::Registers && instruction.op == Op::Store &&
               !instruction.dataType().isScalar()) {
      remarks.push_back({Kind::Gather, instruction.location,
                         nameOf(kernel.simd, base) + " is written lane by lane, as iselect cannot be assigned to",
                         "use an index that is the same for neighbouring work-items"});
    }
  });
}

}  // namespace cl2cm::cm
