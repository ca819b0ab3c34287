#include "translator/cm/place_objects.h"

#include <algorithm>

#include "translator/cm/residues.h"
#include "translator/ir/error.h"

namespace cl2cm::cm {
namespace {

using ir::Op;

// Half of the register file; the rest is left for values.
constexpr uint64_t kPrivateRegisterBytes = 2048;
// A constant in registers costs a move per element in every thread, and one in a table a message per use.
constexpr uint64_t kConstantRegisterBytes = 128;
constexpr uint64_t kMaxScratchBytesPerUnit = uint64_t{1} << 30;

uint64_t padded(uint64_t bytes) { return std::max<uint64_t>((bytes + kOwordBytes - 1) / kOwordBytes, 1) * kOwordBytes; }

// Registers take the type of the first access. Other types see them through format().
Place inRegisters(uint64_t size, const std::vector<ir::Scalar>& accessed) {
  const bool uniform = std::ranges::count(accessed, accessed[0]) == std::ssize(accessed);
  const bool whole = uniform && size != 0 && size % ir::bytesOf(accessed[0]) == 0;
  return {.kind = Place::Kind::Registers,
          .size = static_cast<uint32_t>(whole ? size : padded(size)),
          .element = accessed[0]};
}

void divideIntoRows(Place& place, ir::Type row) {
  const unsigned rowBytes = row.count() * ir::bytesOf(row.scalar);
  if (row.scalar == place.element && row.count() > 1 && place.size % rowBytes == 0 && place.size > rowBytes)
    place.rowElements = row.count();
}

}  // namespace

void placeObjects(LoweredKernel& kernel) {
  const ir::Location where = kernel.simd.entry().location;
  std::map<std::string, std::vector<ir::Scalar>> globalTypes;
  std::map<const ir::Instruction*, std::vector<ir::Scalar>> variableTypes;
  std::map<const ir::Instruction*, ir::Type> rowTypes;
  uint64_t scratchBytes = 0;

  for (const ir::Function* function : kernel.functions) {
    std::multimap<int64_t, const ir::Instruction*> bySize;
    ir::walk(*function->body, [&](const ir::Instruction& access) {
      if (!access.isAccess()) return;
      const ir::Value* base = access.operands[ir::kBaseOperand];
      if (base->isOp(Op::Global)) {
        globalTypes[base->def->attrs.symbol].push_back(access.dataType().scalar);
      } else if (base->isOp(Op::Variable)) {
        if (!variableTypes.contains(base->def)) bySize.emplace(base->def->attrs.offset, base->def);
        variableTypes[base->def].push_back(access.dataType().scalar);
        if (access.op == Op::LoadBlock || access.op == Op::StoreBlock) rowTypes.emplace(base->def, access.dataType());
      }
    });
    uint64_t registerBytes = 0;
    for (const auto& [bytes, variable] : bySize) {
      const auto size = static_cast<uint64_t>(bytes);
      registerBytes += size;
      if (registerBytes <= kPrivateRegisterBytes) {
        Place& place = kernel.variables[variable] = inRegisters(size, variableTypes[variable]);
        if (rowTypes.contains(variable)) divideIntoRows(place, rowTypes.at(variable));
      } else {
        kernel.variables[variable] = {.kind = Place::Kind::Scratch,
                                      .offset = static_cast<uint32_t>(scratchBytes),
                                      .size = static_cast<uint32_t>(size)};
        scratchBytes += padded(size);
      }
    }
  }
  if (scratchBytes * kernel.simd.gangsPerUnit > kMaxScratchBytesPerUnit) {
    throw ir::CompileError(where, "the private arrays of one thread group take more than 1 GB");
  }
  kernel.scratchBytesPerThread = static_cast<uint32_t>(scratchBytes);

  uint64_t slmBytes = 0;
  for (const ir::GlobalVariable& global : kernel.simd.module.globals) {
    const auto accessed = globalTypes.find(global.name);
    if (accessed == globalTypes.end()) continue;
    Place place{.kind = Place::Kind::Table, .size = static_cast<uint32_t>(global.size)};
    if (global.space == ir::Space::Local) {
      place.kind = Place::Kind::Slm;
      place.offset = static_cast<uint32_t>(slmBytes);
      slmBytes += padded(global.size);
    } else if (global.size <= kConstantRegisterBytes) {
      place = inRegisters(global.size, accessed->second);
    }
    kernel.globals[global.name] = place;
  }
  if (slmBytes > kCmMaxSlmBytes) {
    throw ir::CompileError(where, "the kernel needs " + std::to_string(slmBytes) +
                                      " bytes of local memory, and a CM thread group has " +
                                      std::to_string(kCmMaxSlmBytes));
  }
  kernel.slmBytes = static_cast<uint32_t>(slmBytes);
}

}  // namespace cl2cm::cm
