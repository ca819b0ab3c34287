#include "translator/cm/lowered.h"

#include <algorithm>
#include <set>

#include "translator/cm/choose_block_forms.h"
#include "translator/cm/expand_operations.h"
#include "translator/cm/lower_accesses.h"
#include "translator/cm/place_objects.h"

namespace cl2cm::cm {
namespace {

void collectFunctions(LoweredKernel& kernel, ir::Function& function, std::set<const ir::Function*>& seen) {
  if (!seen.insert(&function).second) return;
  ir::walk(*function.body, [&](const ir::Instruction& instruction) {
    if (instruction.op != ir::Op::Call) return;
    if (ir::Function* callee = kernel.simd.module.findFunction(instruction.attrs.symbol)) {
      collectFunctions(kernel, *callee, seen);
    }
  });
  kernel.functions.push_back(&function);
}

bool communicatesThroughSurfaces(const LoweredKernel& kernel) {
  std::set<uint32_t> read;
  std::map<uint32_t, unsigned> writes;
  bool hasAtomic = false;
  for (const ir::Function* function : kernel.functions) {
    ir::walk(*function->body, [&](const ir::Instruction& access) {
      if (!access.isAccess() || !access.operands[ir::kBaseOperand]->isOp(ir::Op::Buffer)) return;
      const uint32_t surface = kernel.surfaceOf(static_cast<uint32_t>(access.operands[0]->def->attrs.index));
      hasAtomic |= access.op == ir::Op::Atomic;
      if (ir::hasTrait(access.op, ir::kReads)) read.insert(surface);
      if (ir::hasTrait(access.op, ir::kWrites)) ++writes[surface];
    });
  }
  return hasAtomic || std::ranges::any_of(writes, [&](const auto& written) {
           return written.second > 1 || read.contains(written.first);
         });
}

}  // namespace

Place LoweredKernel::placeOf(const ir::Value* object) const {
  if (object->isOp(ir::Op::Buffer)) return {};
  if (object->isOp(ir::Op::Global)) return globals.at(object->def->attrs.symbol);
  if (object->isOp(ir::Op::Variable)) return variables.at(object->def);
  throw std::logic_error("an access has no memory object as its base");
}

uint32_t LoweredKernel::surfaceOf(uint32_t arg) const {
  const std::vector<ArgSpecialization>& args = simd.specialization.args;
  return arg < args.size() ? args[arg].aliasClass : arg;
}

bool LoweredKernel::sharesSurface(uint32_t arg) const {
  return std::ranges::count(simd.specialization.args, surfaceOf(arg), &ArgSpecialization::aliasClass) > 1;
}

LoweredKernel lowerForCm(passes::SimdKernel simd) {
  LoweredKernel kernel{.simd = std::move(simd)};
  std::set<const ir::Function*> seen;
  collectFunctions(kernel, kernel.simd.entry(), seen);
  placeObjects(kernel);
  kernel.fencesSurfaces = communicatesThroughSurfaces(kernel);
  for (ir::Function* function : kernel.functions) {
    expandOperations(*function);
    lowerAccesses(kernel, *function);
    chooseBlockForms(kernel, *function);
  }
  return kernel;
}

}  // namespace cl2cm::cm
