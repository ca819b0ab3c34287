#include "translator/cm/lowering/lowering.h"

#include <algorithm>

#include "translator/analysis/objects.h"
#include "translator/passes/flat_memory.h"
#include "translator/passes/passes.h"
#include "translator/passes/stencil_passes.h"

namespace cl2cm::cm {

using namespace ir;

std::span<const passes::Pass> loweringPasses() {
  constexpr Stage kLowered = Stage::Lowered;
  static constexpr passes::Pass kPasses[] = {
      {.name = "hold-local-arrays", .run = holdLocalArrays, .forWholeKernel = true},
      {"share-conversions", shareConversions},
      {.name = "place-objects", .run = placeObjects, .forWholeKernel = true},
      {.name = "mark-fences", .run = markFences, .forWholeKernel = true},
      {"lower-fields", lowerFields, kLowered},
      {"reroll-fields", passes::rerollFields, kLowered},
      {"find-prefix-sums", findPrefixSums, kLowered},
      {"find-idioms", findIdioms, kLowered},
      {"clip-tiles", clipTiles, kLowered},
      {"count-lanes", countLanes, kLowered},
      {"expand-operations", expandOperations, kLowered},
      {"lower-accesses", lowerAccesses, kLowered},
      {"separate-planes", separatePlanes, kLowered},
      {"merge-scalar-loads", mergeScalarLoads, kLowered},
      {"choose-messages", chooseMessages, kLowered},
      passes::kRemoveDeadCode,
      {"pad-rows", padRows, kLowered},
      {"sink-values", sinkValues},
      {"spread-shuffles", spreadShuffles, kLowered},
      {.name = "drop-idle-corners", .run = dropIdleCorners, .forWholeKernel = true},
      {"check-lowered", checkLowered},
  };
  return kPasses;
}

Placement placementOf(const Module& module, const Value* object) {
  if (object->isOp(Op::Buffer)) return {};
  return (object->isOp(Op::Global) ? module.globalAt(object).placement : object->def->as<VariableAttrs>().placement)
      .value();
}

Placement placementOf(const Module& module, const Instruction& access) {
  return placementOf(module, access.operands[kBaseOperand]);
}

bool movesAlignedDwords(const Instruction& access, analysis::Scalars& scalars) {
  const auto isAligned = [&](const Value* value) { return scalars.range(value).alignment(4) == 4; };
  if (bytesOf(access.dataType().scalar) != 4) return false;
  // OpenCL makes an image's pitches multiples of its pixels.
  if (access.access().isImage) return true;
  return isAligned(access.operands[kOffsetOperand]) &&
         (!hasTrait(access.op, kBlock) || isAligned(access.operands.back()));
}

std::string nameOf(const passes::SimdKernel& kernel, const Value* object) {
  if (object->isOp(Op::Buffer)) {
    const std::vector<ArgInfo>& args = kernel.signature().args;
    const uint32_t argument = object->def->as<BufferAttrs>().argument;
    if (argument == passes::kFlatMemory) return "memory";
    return argument < args.size() ? args[argument].name : "printfBuffer";
  }
  const bool isGlobal = object->isOp(Op::Global);
  const std::string& name = isGlobal ? kernel.module.globalAt(object).sourceName : object->name;
  return !name.empty() ? name : isGlobal ? "table" : "array";
}

bool sharesSurface(const Specialization& specialization, uint32_t argument) {
  const uint32_t surface = analysis::aliasClassOf(argument, specialization);
  return std::ranges::count(specialization.args, surface, &ArgSpecialization::aliasClass) > 1;
}

}  // namespace cl2cm::cm
