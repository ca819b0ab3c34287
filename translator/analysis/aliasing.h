// Which accesses may touch the same memory. Addresses must already be split into base and offset.
#pragma once

#include "common/contract/specialization.h"
#include "translator/ir/ir.h"

namespace cl2cm::analysis {

// Whether a base is the very address of a buffer, a global or a variable.
bool isObject(const ir::Value* base);

// Whether two accesses may lie in one memory object. Barriers and calls share memory with everything.
bool mayShareObject(const ir::Instruction& a, const ir::Instruction& b, const Specialization& specialization);

// The buffers, globals and variables that an address may point into. False if it may also come from elsewhere.
bool findObjects(const ir::Value* address, std::vector<const ir::Instruction*>& objects);

// The values that a result of an `if` or a loop, or a loop's parameter, may take. Empty for any other value.
ir::Values incomingValues(const ir::Value* merge);

}  // namespace cl2cm::analysis
