// How a kernel runs. Every plan gives the same bits.
#pragma once

#include <array>

#include "translator/analysis/lane_shapes.h"

namespace cl2cm::passes {

// The most work-items in a group whose size only the launch tells.
inline constexpr uint32_t kLargestAnyGroup = 1024;

struct Plan {
  analysis::GangShape gang;
  // Whether a unit is a work-group, whose gangs share local memory and barriers. Otherwise it is one gang, or a
  // row of gangs that pause for each other.
  bool grouped = false;
  bool linear = false;       // lanes follow the linear local id rather than a tile of x and y
  bool columnMajor = false;  // the gang's rows run along y, so units are best visited with y fastest
  // Units use the caches best if they run in upright strips of this width. Zero stands for whole rows.
  unsigned stripUnits = 0;
  std::array<uint32_t, 3> unitSize{1, 1, 1};
  std::array<uint32_t, 3> gangCounts{1, 1, 1};

  // How divergent branches and loops run where that seems cheaper than masks.
  ir::Divergence divergence = ir::Divergence::Masked;
  bool gangsInStep = false;  // a unit's gangs go through long loops together, rather than one after another
  // Scalar code may have lanes too: along a work-item's own loops, or along the components of its own vectors.
  bool alongLoops = false;
  bool alongVectors = false;

  // How many other plans seem so nearly as good that only timing them can tell.
  unsigned rivals = 0;
  double guessed = 0;           // the share of the price that depends on data
  bool hasFasterRival = false;  // which lost only by the size of its code

  bool versioned = false;  // it is worth looking for an interior version
  // The edge version covers a gang in several steps if this is smaller.
  analysis::GangShape edgeGang;
  bool edgeKeepsLoops = false;  // which is shorter to read and to compile

  unsigned gangsPerUnit() const { return gangCounts[0] * gangCounts[1] * gangCounts[2]; }
};

}  // namespace cl2cm::passes
