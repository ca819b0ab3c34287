#include "translator/analysis/pressure.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace cl2cm::analysis {

using namespace ir;

void Pressure::add(const Pressure& other, int times) {
  for (size_t shape = 0; shape < values.size(); ++shape) {
    values[shape] += times * other.values[shape];
    bytes[shape] += times * other.bytes[shape];
  }
}

Liveness::Liveness(const Function& function, std::function<Pressure(const Value*)> pressureOf,
                   std::function<bool(const Instruction&)> isView)
    : pressureOf_(std::move(pressureOf)), isView_(std::move(isView)) {
  peakBytes_ = walk(*function.body).peakBytes;
}

// From the end backwards, which is how liveness flows.
Liveness::Walked Liveness::walk(const Block& block) {
  Walked whole;
  std::unordered_set<const Value*> live;
  Pressure pressure;
  Pressure peak;
  const auto use = [&](const Value* value) {
    while (value->def != nullptr && isView_ && isView_(*value->def)) value = value->operand(0);
    const Pressure own = pressureOf_(value);
    if (own.varyingBytes() == 0) return;
    if ((value->def != nullptr ? value->def->parent : value->block) != &block) {
      whole.inputs.insert(value);
    } else if (live.insert(value).second) {
      pressure.add(own);
    }
  };
  for (const auto& in : block.instructions | std::views::reverse) {
    for (const auto& result : in->results) {
      if (live.erase(result.get()) != 0) pressure.add(pressureOf_(result.get()), -1);
    }
    held_[in.get()] = pressure;
    int nestedBytes = 0;
    for (const auto& nested : in->blocks) {
      const Walked inner = walk(*nested);
      std::ranges::for_each(inner.inputs, use);
      nestedBytes = std::max(nestedBytes, inner.peakBytes);
    }
    whole.peakBytes = std::max(whole.peakBytes, pressure.varyingBytes() + nestedBytes);
    std::ranges::for_each(in->operands, use);
    if (pressure.varyingBytes() > peak.varyingBytes()) peak = pressure;
  }
  whole.peakBytes = std::max(whole.peakBytes, peak.varyingBytes());
  for (const Value* input : whole.inputs) peak.add(pressureOf_(input));
  peaks_[&block] = peak;
  return whole;
}

}  // namespace cl2cm::analysis
