// Ways to build an expression again, somewhere else or for another lane.
#pragma once

#include <functional>

#include "translator/analysis/lane_shapes.h"
#include "translator/analysis/polynomial.h"
#include "translator/ir/builder.h"

namespace cl2cm::passes {

// What stands for an atom where the code is built.
using AtomValues = std::function<ir::Value*(ir::Value*)>;

ir::Value* materialize(ir::Builder& b, const analysis::Polynomial& polynomial, ir::Type type,
                       const AtomValues& valueOf = std::identity());

// The comparison that says that a linear form is at least zero, with positive factors on both sides. It is computed in
// `type`, which must hold each side.
ir::Value* emitNonNegative(ir::Builder& b, const analysis::Polynomial& form, ir::Scalar type,
                           const AtomValues& valueOf = std::identity());

// Builds a tree of pure instructions at the builder's position, with a select for an `if`. `substitute` answers for the
// leaves, and with null for the values to rebuild.
ir::Value* rebuild(ir::Builder& b, ir::Value* value, const std::function<ir::Value*(ir::Value*)>& substitute);

// What the gang's first lane computes for a value that varies through its lane position alone.
ir::Value* rebuildAtFirstLane(ir::Builder& b, ir::Value* value, const analysis::LaneShapes& shapes,
                              const std::function<ir::Value*(ir::Value*)>& mapUniform);

// The work-item's position in the gang: axis 0 runs along a row, 1 across the rows.
ir::Value* emitLane(ir::Builder& b, analysis::GangShape gang, unsigned axis);

}  // namespace cl2cm::passes
