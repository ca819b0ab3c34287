// The simplifier's rules for moving elements: any chain of shuffles and broadcasts becomes one.
#include <algorithm>

#include "translator/passes/simplifier.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

// A null source stands for any value.
struct Element {
  Value* source = nullptr;
  unsigned index = 0;
};

unsigned broadcastIndex(Type from, Type to, unsigned index) {
  return (from.rows == 1 ? 0 : index / to.cols * from.cols) + (from.cols == 1 ? 0 : index % to.cols);
}

Element pick(const Values& sources, int32_t lane) {
  if (lane < 0) return {};
  auto index = static_cast<unsigned>(lane);
  auto source = sources.begin();
  for (; index >= (*source)->type.count(); ++source) index -= (*source)->type.count();
  Value* value = *source;
  if (value->isOp(Op::Shuffle)) return pick(value->def->operands, value->def->pattern()[index]);
  if (!value->isOp(Op::Broadcast)) return {value, index};
  return pick(value->def->operands, static_cast<int32_t>(broadcastIndex(value->operand(0)->type, value->type, index)));
}

bool isBroadcastOf(Type from, Type to, const std::vector<int32_t>& pattern) {
  if ((from.rows != 1 && from.rows != to.rows) || (from.cols != 1 && from.cols != to.cols)) return false;
  for (unsigned i = 0; i < pattern.size(); ++i) {
    if (pattern[i] >= 0 && static_cast<unsigned>(pattern[i]) != broadcastIndex(from, to, i)) return false;
  }
  return true;
}

}  // namespace

Value* Simplifier::simplifyBroadcast(const Expression& e) {
  Value* source = e.operands[0];
  if (source->isSplat()) return function().constant(e.type, source->bits[0]);
  if (source->isOp(Op::Broadcast)) return broadcast(source->operand(0), e.type);
  if (!source->isConstant()) return source->type == e.type ? source : nullptr;
  std::vector<uint64_t> elements(e.type.count());
  for (unsigned i = 0; i < elements.size(); ++i) elements[i] = source->bits[broadcastIndex(source->type, e.type, i)];
  return function().constant(e.type, std::move(elements));
}

Value* Simplifier::simplifyShuffle(const Expression& e) {
  Values sources;
  std::vector<int32_t> starts{0};
  std::vector<int32_t> pattern;
  std::vector<uint64_t> constants;
  const std::vector<int32_t>& wanted = std::get<ShuffleAttrs>(e.attrs).pattern;
  for (const int32_t lane : wanted) {
    const auto [source, index] = pick(e.operands, lane);
    constants.push_back(source != nullptr && source->isConstant() ? source->element(index) : 0);
    if (source == nullptr) {
      pattern.push_back(-1);
      continue;
    }
    const auto position = static_cast<size_t>(std::ranges::find(sources, source) - sources.begin());
    if (position == sources.size()) {
      sources.push_back(source);
      starts.push_back(starts.back() + static_cast<int32_t>(source->type.count()));
    }
    pattern.push_back(starts[position] + static_cast<int32_t>(index));
  }
  if (std::ranges::all_of(sources, &Value::isConstant)) return function().constant(e.type, std::move(constants));
  if (sources.size() == 1 && isBroadcastOf(sources[0]->type, e.type, pattern)) return broadcast(sources[0], e.type);
  if (sources == e.operands && pattern == wanted) return nullptr;
  return shuffle(std::move(sources), e.type, std::move(pattern));
}

}  // namespace cl2cm::passes
