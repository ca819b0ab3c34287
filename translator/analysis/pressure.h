// How much of the registers a function's values take: for the planner before widening, and for CM after lowering.
#pragma once

#include <array>
#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "translator/ir/ir.h"

namespace cl2cm::analysis {

// Values that are live together, by their Shape. Uniform ones do not count.
struct Pressure {
  std::array<int, 4> values{};
  std::array<int, 4> bytes{};  // before widening, of one element of each

  void add(const Pressure& other, int times = 1);
  int varyingBytes() const { return bytes[1] + bytes[2] + bytes[3]; }
};

class Liveness {
 public:
  // `isView` tells the results that take no room, but keep their first operand alive.
  Liveness(const ir::Function& function, std::function<Pressure(const ir::Value*)> pressureOf,
           std::function<bool(const ir::Instruction&)> isView = {});

  // The values of an instruction's own block that outlive it.
  const Pressure& heldAcross(const ir::Instruction& instruction) const { return held_.at(&instruction); }
  // The most of a block's own values, with all that it reads from outside.
  const Pressure& peakIn(const ir::Block& block) const { return peaks_.at(&block); }
  // The most at any point of the function.
  int peakBytes() const { return peakBytes_; }

 private:
  struct Walked {
    std::unordered_set<const ir::Value*> inputs;
    int peakBytes = 0;  // of its own values and those of the blocks in it
  };
  Walked walk(const ir::Block& block);

  std::function<Pressure(const ir::Value*)> pressureOf_;
  std::function<bool(const ir::Instruction&)> isView_;
  std::unordered_map<const ir::Instruction*, Pressure> held_;
  std::unordered_map<const ir::Block*, Pressure> peaks_;
  int peakBytes_ = 0;
};

}  // namespace cl2cm::analysis
