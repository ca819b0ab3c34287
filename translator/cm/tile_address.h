#pragma once

#include <optional>

#include "contract/cm_contract.h"
#include "translator/ir/ir.h"

namespace cl2cm::cm {

// A constant plus multiples of values, modulo 2^32.
struct LinearForm {
  std::vector<std::pair<ir::Value*, int32_t>> terms;
  int32_t constant = 0;
};

// The offset of a block as y * pitch + x.
struct TileAddress {
  LinearForm x;
  LinearForm y;
  CmParam view;  // the 2-D surface with that pitch
};

// Finds the rows and columns of a block access to a buffer or image, if the host can know its pitch.
std::optional<TileAddress> findTileAddress(const ir::Instruction& access);

}  // namespace cl2cm::cm
