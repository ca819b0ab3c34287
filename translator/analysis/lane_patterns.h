// Addresses as patterns over the lanes of a gang.
#pragma once

#include <optional>

#include "translator/analysis/lane_shapes.h"
#include "translator/analysis/scalars.h"

namespace cl2cm::analysis {

// A value that is a uniform part plus uniform multiples of tables that are known at compile time.
struct LaneTerms {
  Polynomial uniform;
  std::map<Monomial, std::vector<int64_t>> tables;  // one entry a lane, row by row
};

// Lane i lies at origin + rows[i] * pitch + bytes[i]. Both lists start with 0.
struct LanePattern {
  Polynomial origin;
  Polynomial pitch;
  std::vector<int64_t> rows;
  std::vector<int64_t> bytes;
};

class LanePatterns {
 public:
  LanePatterns(const LaneShapes& shapes, Scalars& scalars, GangShape gang)
      : shapes_(shapes), scalars_(scalars), gang_(gang) {}

  std::optional<LaneTerms> termsOf(ir::Value* value, Shape shape);
  std::optional<LanePattern> patternOf(ir::Value* offset, Shape shape);

 private:
  using Table = std::optional<std::vector<uint64_t>>;
  // The value in each lane of the whole gang, if it depends on nothing else.
  const Table& tableOf(const ir::Value* value);

  const LaneShapes& shapes_;
  Scalars& scalars_;
  GangShape gang_;
  std::unordered_map<const ir::Value*, Table> tables_;
};

}  // namespace cl2cm::analysis
