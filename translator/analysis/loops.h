// The one description of a loop: its exits, its counters, and the bounds that they run to.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "translator/ir/ir.h"

namespace cl2cm::analysis {

// A loop's parameter to which each round adds something.
struct Counter {
  ir::Value* param = nullptr;
  ir::Value* start = nullptr;
  ir::Value* next = nullptr;  // param + step
  ir::Value* step = nullptr;

  // Zero where the step is known only at run time.
  int64_t constantStep() const { return step->isSplat() ? step->asSigned() : 0; }
};

// An exit that is taken when a position has reached a bound that does not move.
struct Limit {
  Counter counter;
  ir::Value* position = nullptr;  // the counter, perhaps plus `base`, perhaps then extended
  ir::Value* base = nullptr;      // does not move either
  ir::Value* bound = nullptr;
  bool isUpper = false;
  bool isSigned = false;
  bool staysAtBound = false;

  bool approaches() const { return isUpper ? counter.constantStep() > 0 : counter.constantStep() < 0; }
};

// The loop's body must be complete for all of these.
std::vector<const ir::Instruction*> exitsOf(const ir::Block& body);
std::optional<Counter> counterOf(const ir::Value* param);
std::vector<Counter> countersOf(const ir::Block& body);
std::optional<Limit> limitOf(const ir::Instruction& exit);

// Whether a value is the same in each round, as it comes from outside or is computed from such values in a few steps.
bool isInvariant(const ir::Value* value, const ir::Block& body);

struct Trips {
  unsigned starts = 0;       // how often the body starts, at most
  bool leavesEarly = false;  // through an exit that depends on data
};

// Runs a loop's counters on constants, for at most `most` rounds. `outer` may replace the values from outside.
std::optional<Trips> countTrips(const ir::Instruction& loop, unsigned most,
                                const std::function<ir::Value*(ir::Value*)>& outer = std::identity());

}  // namespace cl2cm::analysis
