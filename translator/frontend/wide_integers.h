// `long long`, which has 128 bits in Clang's OpenCL C, and so in the drivers that are built on it. Most uses are a
// literal in a 64-bit expression, whose upper half is then dead code.
#pragma once

#include "translator/frontend/emitter.h"

namespace cl2cm::frontend {

inline Number wideNumber(bool isSigned) { return {ir::Scalar::I64, isSigned, 2, true}; }

// One of the two types is wide, and the other is a scalar.
ir::Values convertWide(Emitter& b, const ir::Values& value, Number from, Number to);
// Any operation of C on two integers. A comparison gives one truth. A single `y` is an unsigned number.
ir::Values computeWide(Emitter& b, ir::Op op, const ir::Values& x, ir::Values y);
ir::Value* isWideNonZero(Emitter& b, const ir::Values& value);

}  // namespace cl2cm::frontend
