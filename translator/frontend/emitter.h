// A builder that knows OpenCL C's conversions and memory objects.
#pragma once

#include "translator/frontend/source_type.h"
#include "translator/ir/builder.h"

namespace cl2cm::frontend {

class Emitter : public ir::Builder {
 public:
  struct Settings {
    bool relaxedMath = false;
    bool globalsAreImages = false;  // the built-in library touches no other global memory
    bool roundsCorrectly = false;
  };

  Emitter(ir::Function& function, Settings settings) : Builder(function), settings_(settings) {}

  ir::Value* emit(ir::Op op, ir::Type type, ir::Values operands, const ir::Attributes& attrs = {}) override;
  size_t emittedCount() const { return emittedCount_; }

  ir::Value* zero(ir::Scalar scalar) { return integer(scalar, 0); }
  ir::Value* cast(ir::Value* value, Number from, Number to);
  ir::Value* isNonZero(ir::Value* value);
  ir::Value* isNegative(ir::Value* value);
  // 1 for true, or all ones as in a vector.
  ir::Value* fromTruth(ir::Value* truth, ir::Scalar to, bool allOnes = false);
  ir::Value* bitcast(ir::Value* value, ir::Scalar to);
  // The same bytes as other components. Components that the source lacks are zero.
  ir::Values reinterpret(const ir::Values& values, Number to);
  ir::Value* pick(const ir::Values& values, ir::Value* index);
  // `condition ? a() : b()`. It selects if both are short and harmless, and branches otherwise.
  ir::Values choose(ir::Value* condition, const BlockBody& a, const BlockBody& b);
  void when(ir::Value* condition, const std::function<void()>& body);
  // Runs `body` for begin, begin + step, ... below `end`, compared as signed.
  void countedLoop(ir::Value* begin, ir::Value* end, ir::Value* step, const std::function<void(ir::Value*)>& body);
  ir::Values call(std::string symbol, ir::Values arguments, const std::vector<ir::Type>& results);

  Place allocate(uint64_t size, unsigned alignment, std::string name = {});

  ir::Value* addressOf(const Place& place);
  // The element `index` of an array at `place`. The index is an I64.
  Place element(Place place, ir::Value* index, int64_t elementBytes);
  ir::Value* read(const Place& place, ir::Scalar scalar);
  ir::Values read(const Place& place, Number type);
  void write(const Place& place, ir::Value* value);
  void write(const Place& place, const ir::Values& values);
  ir::Value* atomic(ir::AtomicOp op, const Place& place, ir::Value* value, ir::Value* expected = nullptr);

 private:
  ir::AccessAttrs accessAttrs(const Place& place) const;

  Settings settings_;
  size_t emittedCount_ = 0;
};

}  // namespace cl2cm::frontend
