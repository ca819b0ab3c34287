// Calls to OpenCL's built-in functions: a few operations in line, or a call into the built-in library.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "translator/frontend/emitter.h"

namespace cl2cm::frontend {

struct BuiltinCall {
  std::string_view name;
  std::vector<SourceValue> args;
  SourceType result;

  // Where a pointer argument points.
  Place pointee(size_t arg) const { return {args[arg][0], 0, args[arg].type.pointsToVolatile}; }
};

ir::Values emitBuiltin(Emitter& emitter, const BuiltinCall& call);

// The parts of emitBuiltin. Each answers with nothing for a function that is not its own.
std::optional<ir::Values> emitWorkItemBuiltin(Emitter& emitter, const BuiltinCall& call);
std::optional<ir::Values> emitMemoryBuiltin(Emitter& emitter, const BuiltinCall& call);

}  // namespace cl2cm::frontend
