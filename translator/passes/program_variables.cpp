#include "translator/passes/program_variables.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "common/contract/specialization.h"
#include "translator/ir/error.h"

namespace cl2cm::passes {

using namespace ir;

ProgramVariables layOutVariables(Module& program) {
  std::set<std::string> pointedTo;
  for (const GlobalVariable& global : program.globals) {
    for (const StoredAddress& address : global.addresses) pointedTo.insert(address.symbol);
  }
  ProgramVariables variables;
  for (GlobalVariable& global : program.globals) {
    if (global.space == Space::Local) continue;
    if (global.space == Space::Constant && global.addresses.empty() && !pointedTo.contains(global.name)) continue;
    const uint64_t offset = (variables.size + global.alignment - 1) / global.alignment * global.alignment;
    variables.size = offset + global.size;
    if (variables.size >= kLargeLaunchLimit) throw CompileError({}, "the program's variables take a GiB or more");
    global.placement = {Placement::Kind::Buffer, static_cast<uint32_t>(offset), static_cast<uint32_t>(global.size)};
    if (global.bytes.empty()) continue;
    variables.bytes.resize(offset);
    variables.bytes.append(global.bytes.begin(), global.bytes.end());
    global.bytes.clear();
  }
  for (const GlobalVariable& global : program.globals) {
    for (const StoredAddress& address : global.addresses) {
      const GlobalVariable* target = program.findGlobal(address.symbol);
      if (target == nullptr || !target->placement)
        throw CompileError({}, "'" + global.sourceName + "' points to '" + address.symbol +
                                   "', which is no global or constant variable");
      char* pointer = &variables.bytes[variables.pointers.emplace_back(global.placement->offset + address.offset)];
      uint64_t distance = 0;
      std::memcpy(&distance, pointer, sizeof distance);
      distance += target->placement->offset;
      std::memcpy(pointer, &distance, sizeof distance);
    }
  }
  return variables;
}

}  // namespace cl2cm::passes
