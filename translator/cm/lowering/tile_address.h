#pragma once

#include <optional>

#include "translator/analysis/scalars.h"
#include "translator/passes/pass.h"

namespace cl2cm::cm {

// The offset of a block as y * pitch + x, modulo 2^32.
struct TileAddress {
  analysis::Polynomial x;
  analysis::Polynomial y;
  ir::ViewAttrs view;  // the 2-D surface with that pitch
};

// Whether a block is one of several rows of an argument that can be a 2-D surface. A buffer has no such view at some
// pitches, so rows of more than `widestRow` bytes, which block messages move well enough, do without.
bool mayHaveView(const passes::PassContext& context, const ir::Instruction& access, unsigned widestRow);

// The view with the pitch of a block access to a buffer or image, if the host can know that.
std::optional<ir::ViewAttrs> findView(const ir::Instruction& access, analysis::Scalars& scalars);

// Finds the rows and columns of a block access to a buffer or image, if the host can know its pitch.
std::optional<TileAddress> findTileAddress(const ir::Instruction& access, analysis::Scalars& scalars);

}  // namespace cl2cm::cm
