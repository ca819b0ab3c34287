#pragma once

#include <optional>

#include "common/contract/cm_contract.h"
#include "translator/cm/linear_form.h"

namespace cl2cm::cm {

// The offset of a block as y * pitch + x, modulo 2^32.
struct TileAddress {
  LinearForm x;
  LinearForm y;
  CmParam view;  // the 2-D surface with that pitch
};

// Finds the rows and columns of a block access to a buffer or image, if the host can know its pitch.
std::optional<TileAddress> findTileAddress(const ir::Instruction& access);

}  // namespace cl2cm::cm
