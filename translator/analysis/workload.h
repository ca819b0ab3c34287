// What a kernel is expected to do, in the terms that the price of a plan depends on. It holds guesses, so it may guide
// choices but proves nothing.
#pragma once

#include <array>
#include <vector>

#include "translator/analysis/lane_shapes.h"
#include "translator/analysis/pressure.h"
#include "translator/analysis/strides.h"

namespace cl2cm::analysis {

// In these shapes kAlongRow stands for dimension 0 and kAcrossRows for dimension 1, whichever way a gang lies.

// In cycles, for scalars and for vectors.
struct Latency {
  double scalar = 0;
  double vector = 0;
};

struct Step;

struct Region {
  std::vector<Step> steps;
  Pressure peak;
  Latency longestChain;
  Latency recurrence;  // from one round of a loop to the next
};

struct Step {
  const ir::Instruction* instruction = nullptr;
  ir::Scalar element = ir::Scalar::I32;  // as narrow as its range allows
  Shape shape = kUniform;                // index arithmetic counts as uniform, since blocks need only its first lane
  unsigned calleeSize = 0;
  unsigned components = 1;   // of the work-item's own vector that it is a part of
  bool changesForm = false;  // its result must be put into such a vector, or taken out

  // Of an access.
  std::array<Stride, 2> strides;
  Stride perRound;       // of the innermost loop
  unsigned sharers = 1;  // the accesses of its block that go the same way through the same object

  // Of an `if` or a loop.
  std::vector<Region> regions;
  double count = 1;                   // the chance of the first arm, or the number of rounds
  bool diverges = false;              // by data, so that neighbours part and the branch is hard to predict
  bool isCase = false;                // it tests for a constant, as in a switch
  bool sortsCases = false;            // it picks a half of a switch
  bool rowsDiffer = false;            // a loop's length depends on dimension 1, however seldom it changes
  bool hasIndependentRounds = false;  // but for counters, and sums that any order gives alike
  Pressure held;                      // what lives across it, or across a barrier
};

struct Workload {
  Region body;
  bool usesRows = false;  // something differs along dimension 1
  bool cooperates = false;
  bool usesSubGroups = false;
  bool needsLockStep = false;
  bool mayWait = false;  // for other work-items, which must then not be held back
  bool hasOwnVectors = false;
  bool splitsFlatIds = false;  // so that rows end within dimension 0
  uint64_t privateBytes = 0;
  double widestStep = 1;  // between the elements of neighbours in a row, in elements
};

// Of a function that has no gang yet.
Workload workloadOf(const ir::Module& module, const ir::Function& kernel);

}  // namespace cl2cm::analysis
