// Which memory objects a pointer may point into, and so which accesses may touch the same memory.
#pragma once

#include <optional>

#include "common/contract/specialization.h"
#include "translator/ir/ir.h"

namespace cl2cm::analysis {

// Whether a pointer is the very address of a buffer, a global or a variable.
bool isObject(const ir::Value* pointer);

struct Origins {
  ir::Values objects;
  ir::Values steps;      // the pointers on the way back to them
  bool complete = true;  // false if the pointer may also have been loaded, or made from an integer
};
Origins originsOf(ir::Values pointers);

// The one object that a pointer must point into, or null.
ir::Value* objectOf(ir::Value* pointer);

// Arguments with different classes do not overlap.
uint32_t aliasClassOf(uint32_t argument, const Specialization& specialization);

// Whether two accesses may lie in one memory object. Barriers and calls share memory with everything.
bool mayShareObject(const ir::Instruction& a, const ir::Instruction& b, const Specialization& specialization);

}  // namespace cl2cm::analysis
