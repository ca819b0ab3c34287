#pragma once

#include <span>

#include "translator/ir/ir.h"

namespace cl2cm::ir {

// One element of an element-wise operation. `input` is the type of the last operand.
uint64_t foldElement(Op op, Scalar result, Scalar input, std::span<const uint64_t> operands);

}  // namespace cl2cm::ir
