// A `half` is computed as a float and rounded after each operation, which gives the bits that 16-bit hardware gives.
#pragma once

#include "translator/frontend/builtin_calls.h"

namespace cl2cm::frontend {

ir::Value* halfToFloat(Emitter& b, ir::Value* half);
// From a float or a double. The mode is a suffix such as "_rtz".
ir::Value* roundToHalf(Emitter& b, ir::Value* real, std::string_view mode = "_rte");

// These answer with nothing where no half is computed.
ir::Value* emitHalfOperation(Emitter& b, ir::Op op, ir::Scalar type, const ir::Values& halves,
                             const ir::Attributes& attrs);
std::optional<ir::Values> emitHalfBuiltin(Emitter& b, const BuiltinCall& original);

// After that halves are only moved, so later stages see 16-bit integers, but for the conversions that a device has.
void retypeHalves(ir::Module& module);

}  // namespace cl2cm::frontend
