#include <algorithm>
#include <map>
#include <utility>

#include "common/contract/cm_contract.h"
#include "translator/cm/lowering/lowering.h"
#include "translator/ir/error.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

// A constant in registers costs a move per element in every thread, and one in a table a message per use.
constexpr uint64_t kConstantRegisterBytes = 128;
constexpr uint64_t kMaxScratchBytesPerUnit = uint64_t{1} << 30;

uint64_t padded(uint64_t bytes) { return std::max<uint64_t>((bytes + kOwordBytes - 1) / kOwordBytes, 1) * kOwordBytes; }

// Registers take the type of the first access. Other types see them through format().
Placement inRegisters(uint64_t size, const std::vector<Scalar>& accessed) {
  const bool uniform = std::ranges::count(accessed, accessed[0]) == std::ssize(accessed);
  const bool whole = uniform && size != 0 && size % bytesOf(accessed[0]) == 0;
  return {.kind = Placement::Kind::Registers,
          .size = static_cast<uint32_t>(whole ? size : padded(size)),
          .element = accessed[0]};
}

void divideIntoRows(Placement& place, Type row) {
  const unsigned rowBytes = row.count() * bytesOf(row.scalar);
  if (row.scalar == place.element && row.count() > 1 && place.size % rowBytes == 0 && place.size > rowBytes)
    place.rowElements = row.count();
}

}  // namespace

void placeObjects(const PassContext& context, Function& entry) {
  const Location where = entry.location;
  std::map<std::string, std::vector<Scalar>> globalTypes;
  std::map<const Instruction*, std::vector<Scalar>> variableTypes;
  std::map<const Instruction*, Type> rowTypes;
  uint64_t scratchBytes = 0;

  for (const Function* function : calledFrom(context.module, entry)) {
    std::multimap<int64_t, Instruction*> bySize;
    walk(*function->body, [&](const Instruction& access) {
      if (!access.isAccess()) return;
      const Value* base = access.operands[kBaseOperand];
      if (base->isOp(Op::Global)) {
        globalTypes[base->def->as<GlobalAttrs>().symbol].push_back(access.dataType().scalar);
      } else if (base->isOp(Op::Variable)) {
        if (!variableTypes.contains(base->def)) bySize.emplace(base->def->as<VariableAttrs>().bytes, base->def);
        variableTypes[base->def].push_back(access.dataType().scalar);
        if (access.op == Op::LoadBlock || access.op == Op::StoreBlock) rowTypes.emplace(base->def, access.dataType());
      }
    });
    uint64_t registerBytes = 0;
    for (const auto& [bytes, variable] : bySize) {
      const auto size = static_cast<uint64_t>(bytes);
      std::optional<Placement>& place = variable->as<VariableAttrs>().placement;
      registerBytes += size;
      if (std::cmp_less_equal(registerBytes, context.device.maxValueBytes())) {
        place = inRegisters(size, variableTypes[variable]);
        if (rowTypes.contains(variable)) divideIntoRows(*place, rowTypes.at(variable));
      } else {
        place = {.kind = Placement::Kind::Scratch,
                 .offset = static_cast<uint32_t>(scratchBytes),
                 .size = static_cast<uint32_t>(size)};
        scratchBytes += padded(size);
      }
    }
  }
  if (scratchBytes * context.kernel.plan.gangsPerUnit() > kMaxScratchBytesPerUnit) {
    throw CompileError(where, "the private arrays of one thread group take more than 1 GB");
  }

  uint64_t slmBytes = 0;
  for (GlobalVariable& global : context.module.globals) {
    const auto accessed = globalTypes.find(global.name);
    if (accessed == globalTypes.end()) continue;
    Placement place{.kind = Placement::Kind::Table, .size = static_cast<uint32_t>(global.size)};
    if (global.space == Space::Local) {
      place.kind = Placement::Kind::Slm;
      place.offset = static_cast<uint32_t>(slmBytes);
      slmBytes += padded(global.size);
    } else if (global.size <= kConstantRegisterBytes) {
      place = inRegisters(global.size, accessed->second);
    }
    global.placement = place;
  }
  if (slmBytes > kCmMaxSlmBytes) {
    throw CompileError(where, "the kernel needs " + std::to_string(slmBytes) +
                                  " bytes of local memory, and a CM thread group has " +
                                  std::to_string(kCmMaxSlmBytes));
  }
}

}  // namespace cl2cm::cm
