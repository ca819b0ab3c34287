#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "translator/ir/ir.h"

namespace cl2cm::passes {

// The costs and limits in which the targets differ.
struct Target {
  unsigned registerBytes = 32;
  unsigned registerCount = 16;
  // Regions of a block cost nothing, so overlapping reads should merge and gangs should be tiles. Otherwise a second
  // load is cheaper than a shuffle.
  bool freeRegions = false;
  // Accesses take a mask at no cost, and are harmless without an active lane.
  bool freeMasks = false;
  // A thread runs many units in a row and keeps its local memory between them.
  bool defersAtomics = false;
  // The user's pure helper functions stay functions, for a reader's sake.
  bool keepHelpers = false;
  // The most gangs that a work-group may have, or 0 for any number.
  unsigned maxGangsPerGroup = 0;
  // Pure library functions that the back end implements itself. Calls to them stay.
  std::vector<std::string> intrinsics;
  // Overrides the choice of a gang's shape, where the kernel allows it.
  unsigned forcedGangCols = 0;
  unsigned forcedGangRows = 0;
  // A last pass over each function of the work-item IR, once calls are inlined and accesses are (base, offset).
  void (*legalize)(ir::Module&, ir::Function&) = nullptr;

  // With free regions a matrix is one variable, which must fit the registers beside what is made of it.
  int64_t maxValueBytes() const { return freeRegions ? registerBytes * registerCount / 2 : INT64_MAX; }
};

}  // namespace cl2cm::passes
