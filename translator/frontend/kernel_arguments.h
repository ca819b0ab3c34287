// What both front ends know of a kernel's arguments.
#pragma once

#include <map>

#include "translator/frontend/emitter.h"

namespace cl2cm::frontend {

// Past this, a struct is described to tools as plain bytes.
inline constexpr size_t kMaxDescribedFields = 1024;

ArgKind kindOfPointer(ir::Space space);
// CL_MEM_OBJECT_IMAGE2D for "image2d", or zero.
uint32_t imageTypeOf(std::string_view name);

// The values that a kernel's entry passes on for one argument, whose scalars are `leaves`. An aggregate goes through
// the variable `copy`. `parts` names the scalars by their offsets.
ir::Values emitArgument(Emitter& b, const ArgInfo& arg, uint32_t index, const std::vector<Leaf>& leaves,
                        const Place& copy, const std::map<int64_t, std::string>& parts = {});

}  // namespace cl2cm::frontend
