#pragma once

#include <optional>

#include "translator/analysis/scalars.h"

namespace cl2cm::cm {

// The offset of a block as y * pitch + x, modulo 2^32.
struct TileAddress {
  analysis::Polynomial x;
  analysis::Polynomial y;
  ir::ViewAttrs view;  // the 2-D surface with that pitch
};

// Finds the rows and columns of a block access to a buffer or image, if the host can know its pitch.
std::optional<TileAddress> findTileAddress(const ir::Instruction& access, analysis::Scalars& scalars);

}  // namespace cl2cm::cm
