// What the choice of a gang's shape depends on.
#pragma once

#include "translator/ir/ir.h"

namespace cl2cm::analysis {

// A stride beyond this many bytes leaves the row.
inline constexpr double kRowBytes = 64;

struct Profile {
  unsigned cost = 0;
  bool cooperates = false;
  bool usesSubGroups = false;
  bool needsLockStep = false;
  bool usesRows = false;
  bool hasLoops = false;
  bool callsLibrary = false;
  bool computesReals = false;
  bool computesWide = false;
  unsigned carriedBytes = 0;  // the most that one lane carries round a loop
  uint64_t privateBytes = 0;
  unsigned narrowestData = 8;
  unsigned widestStep = 1;  // bytes between neighbouring lanes' data
  unsigned irregular = 0;
  unsigned contiguous = 0;
  unsigned transposed = 0;
  unsigned farOnly = 0;
  bool loopReadsByRow = false;
  bool loopReadsByColumn = false;
  bool dividesInDivergentLoop = false;
  bool walksRaggedRows = false;  // each work-item reads a list of its own length, and does little else
  unsigned criticalPath = 0;     // the cost of the longest chain of dependent operations
};

// For gangs whose rows run along the given dimension, 0 or 1, and whose columns run along the other.
Profile profileOf(const ir::Function& kernel, unsigned rowDimension);

}  // namespace cl2cm::analysis
