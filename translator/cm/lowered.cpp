#include "translator/cm/lowered.h"

#include <algorithm>
#include <bit>
#include <set>

#include "translator/cm/choose_block_forms.h"
#include "translator/cm/expand_operations.h"
#include "translator/cm/find_idioms.h"
#include "translator/cm/lower_accesses.h"
#include "translator/cm/lower_fields.h"
#include "translator/cm/mark_fences.h"
#include "translator/cm/merge_scalar_loads.h"
#include "translator/cm/place_objects.h"
#include "translator/cm/separate_planes.h"
#include "translator/cm/spread_shuffles.h"
#include "translator/cm/target.h"
#include "translator/cm/tidy_indices.h"
#include "translator/ir/error.h"

namespace cl2cm::cm {
namespace {

constexpr unsigned kLargestBlockMessage = 128;
constexpr unsigned kLargestMediaMessage = 256;
constexpr unsigned kWidestMediaMessage = 64;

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

// The passes keep values well below this. CM compilers would refuse the text without naming the OpenCL line.
void refuseOversizedValues(const ir::Function& function) {
  ir::walk(*function.body, [](const ir::Instruction& instruction) {
    const unsigned promoted = ir::hasTrait(instruction.op, ir::kElementwise) ? sizeof(int32_t) : 1;
    for (const auto& result : instruction.results) {
      if (result->type.count() * std::max(promoted, ir::bytesOf(result->type.scalar)) >=
          kRegisterBytes * kRegisterCount)
        throw ir::CompileError(instruction.location, "a value would fill a thread's registers; choose a smaller tile");
    }
  });
}

}  // namespace

bool isOneMessage(const ir::Instruction& access) {
  if (access.attrs.space == ir::Space::Local) return false;
  const ir::Type data = access.dataType();
  const unsigned rowBytes = data.cols * ir::bytesOf(data.scalar);
  if (formOf(access) == BlockForm::Tile) {
    return data.cols > 1 && rowBytes <= kWidestMediaMessage && rowBytes >= 4 &&
           std::bit_ceil(rowBytes) * data.rows <= kLargestMediaMessage;
  }
  const bool isAligned = formOf(access) == BlockForm::DwordAligned || formOf(access) == BlockForm::OwordAligned;
  return isAligned && data.rows == 1 && std::has_single_bit(rowBytes) && rowBytes >= 16 &&
         rowBytes <= kLargestBlockMessage;
}

Place LoweredKernel::placeOf(const ir::Value* object) const {
  if (object->isOp(ir::Op::Buffer)) return {};
  if (object->isOp(ir::Op::Global)) return globals.at(object->def->attrs.symbol);
  if (object->isOp(ir::Op::Variable)) return variables.at(object->def);
  throw std::logic_error("an access has no memory object as its base");
}

std::string LoweredKernel::nameOf(const ir::Value* object) const {
  const ir::Attributes& attrs = object->def->attrs;
  const std::vector<ArgInfo>& args = simd.signature().args;
  if (object->isOp(ir::Op::Buffer)) return attrs.index < std::ssize(args) ? args[attrs.index].name : "printfBuffer";
  const bool isGlobal = object->isOp(ir::Op::Global);
  const std::string& name = isGlobal ? simd.module.findGlobal(attrs.symbol)->sourceName : object->name;
  return !name.empty() ? name : isGlobal ? "table" : "array";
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
  markFences(kernel);
  for (ir::Function* function : kernel.functions) {
    findIdioms(*function);
    expandOperations(*function);
    lowerFields(kernel, *function);
    lowerAccesses(kernel, *function);
    separatePlanes(kernel, *function);
    if (!kernel.isEdge(*function)) mergeScalarLoads(kernel, *function);
    chooseBlockForms(kernel, *function);
    tidyIndices(kernel, *function);
    spreadShuffles(*function);
    refuseOversizedValues(*function);
  }
  dropIdleCorners(kernel);
  return kernel;
}

}  // namespace cl2cm::cm
