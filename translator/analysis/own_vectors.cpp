#include "translator/analysis/own_vectors.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "translator/analysis/structure.h"

namespace cl2cm::analysis {

using namespace ir;

namespace {

constexpr size_t kMostComponents = 16;
constexpr size_t kFewestBytes = 16;

// The longest vector that so many elements make, or 0.
size_t vectorLength(size_t count, Scalar element) {
  const size_t length = std::bit_floor(std::min(count, kMostComponents));
  return length >= 4 || length * bytesOf(element) >= kFewestBytes ? length : 0;
}

bool isMerge(const Value* value) { return !incomingValues(value).empty(); }

}  // namespace

// Packs grow backwards from what is stored side by side, and from what a loop carries side by side.
OwnVectors::OwnVectors(const Function& function) {
  findRuns(*function.body);
  walk(*function.body, [&](const Instruction& in) {
    order_.emplace(&in, order_.size());
    for (const auto& block : in.blocks) findRuns(*block);
    if (in.op == Op::Loop) findCarried(*in.blocks[0]);
  });
  for (size_t i = 0; i < pending_.size(); ++i) grow(std::move(pending_[i]));
  if (packs_.empty()) return;
  walk(*function.body, [&](const Instruction& user) {
    if (hasTrait(user.op, kControl) || widthOf(user) > 1) return;
    for (const Value* used : user.operands) {
      if (packOf(used) != nullptr || (used->def != nullptr && runOf(*used->def) != nullptr)) moved_.insert(used);
    }
  });
}

const Pack* OwnVectors::packOf(const Value* value) const {
  const auto found = packOf_.find(value);
  return found == packOf_.end() ? nullptr : found->second;
}

const AccessRun* OwnVectors::runOf(const Instruction& access) const {
  const auto found = runOf_.find(&access);
  return found == runOf_.end() ? nullptr : found->second;
}

unsigned OwnVectors::widthOf(const Instruction& instruction) const {
  if (const AccessRun* run = runOf(instruction)) return static_cast<unsigned>(run->members.size());
  const Pack* pack = hasTrait(instruction.op, kElementwise) ? packOf(instruction.result()) : nullptr;
  return pack != nullptr ? static_cast<unsigned>(pack->size()) : 1;
}

void OwnVectors::findRuns(const Block& block) {
  std::vector<const Instruction*> accesses;
  for (const auto& in : block.instructions) {
    if (in->isPure()) continue;
    const bool isPlain = (in->op == Op::Load || in->op == Op::Store) && !in->access().isVolatile;
    const auto follows = [&](const Instruction& last) {
      if (in->op != last.op || in->operands[kBaseOperand] != last.operands[kBaseOperand] ||
          in->dataType() != last.dataType() || in->access() != last.access())
        return false;
      const Polynomial next = scalars_.polynomial(last.operands[kOffsetOperand]).plus(bytesOf(last.dataType().scalar));
      return scalars_.polynomial(in->operands[kOffsetOperand]) == next;
    };
    if (!accesses.empty() && (!isPlain || !follows(*accesses.back()))) acceptRuns(std::exchange(accesses, {}));
    if (isPlain) accesses.push_back(in.get());
  }
}

void OwnVectors::acceptRuns(const std::vector<const Instruction*>& accesses) {
  const Scalar element = accesses[0]->dataType().scalar;
  for (std::span rest = accesses; vectorLength(rest.size(), element) != 0;) {
    const size_t length = vectorLength(rest.size(), element);
    const bool stores = rest[0]->isStore();
    const AccessRun& run = runs_.emplace_back(
        AccessRun{{rest.begin(), rest.begin() + static_cast<ptrdiff_t>(length)}, rest[stores ? length - 1 : 0]});
    Pack stored;
    for (const Instruction* member : run.members) {
      runOf_[member] = &run;
      if (stores) stored.push_back(member->operands[kValueOperand]);
    }
    if (stores) pending_.push_back(std::move(stored));
    rest = rest.subspan(length);
  }
}

// The components of one expression have one place in the source, and lie equally deep in a round.
void OwnVectors::findCarried(const Block& body) {
  std::unordered_map<const Value*, unsigned> depths;
  for (const auto& in : body.instructions) {
    // The address of a first component is a step shorter than the others.
    if (in->isAccess()) continue;
    unsigned depth = 0;
    for (const Value* used : in->operands) depth = std::max(depth, depths[used]);
    for (const auto& result : in->results) depths[result.get()] = depth + 1;
  }
  const auto placeOf = [&](const Value* param) {
    const Value* next = body.yield().operands[param->position];
    const Location at = next->def != nullptr ? next->def->location : Location{};
    return std::tuple(param->type.scalar, at.line, at.column, depths[next]);
  };
  const Values params = body.paramValues();
  for (auto first = params.begin(); first != params.end();) {
    const auto end =
        std::find_if(first, params.end(), [&](const Value* other) { return placeOf(other) != placeOf(*first); });
    const auto length = static_cast<ptrdiff_t>(vectorLength(end - first, (*first)->type.scalar));
    if (length != 0 && std::get<1>(placeOf(*first)) != 0) pending_.emplace_back(first, first + length);
    first += std::max<ptrdiff_t>(length, 1);
  }
}

bool OwnVectors::isPackable(const Pack& pack) const {
  const Value* first = pack[0];
  if (isPointer(first->type.scalar) || (!first->hasTrait(kElementwise) && !isMerge(first))) return false;
  const auto matches = [&](const Value* value) {
    if (value->type != first->type || packOf(value) != nullptr || std::ranges::count(pack, value) > 1) return false;
    if (isMerge(first)) return value->def == first->def && value->block == first->block;
    const auto isMember = [&](const Value* used) { return std::ranges::count(pack, used) != 0; };
    return value->isOp(first->def->op) && value->def->parent == first->def->parent &&
           value->operand(0)->type == first->operand(0)->type && !isPointer(value->operand(0)->type.scalar) &&
           (std::holds_alternative<WrapAttrs>(first->def->attrs) || equal(value->def->attrs, first->def->attrs)) &&
           std::ranges::none_of(value->def->operands, isMember);
  };
  return std::ranges::all_of(pack, matches);
}

void OwnVectors::grow(Pack pack) {
  if (!isPackable(pack)) {
    if (std::ranges::count(pack, pack[0]) == std::ssize(pack)) return;
    for (const Value* value : pack) {
      if (packOf(value) == nullptr && value->def != nullptr && runOf(*value->def) == nullptr) moved_.insert(value);
    }
    return;
  }
  // In this order a swizzle of the source is a shuffle, and nothing else is.
  std::ranges::sort(pack, {},
                    [&](const Value* value) { return isMerge(value) ? value->position : order_.at(value->def); });
  const Pack& kept = packs_.emplace_back(std::move(pack));
  const size_t firstInput = pending_.size();
  for (const Value* value : kept) {
    packOf_[value] = &kept;
    const Values inputs = isMerge(value) ? incomingValues(value) : value->def->operands;
    pending_.resize(firstInput + inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) pending_[firstInput + i].push_back(inputs[i]);
  }
  // What leaves a loop stays a vector too.
  const Block* body = kept[0]->block;
  if (body == nullptr) return;
  for (const Instruction* exit : exitsOf(*body)) {
    Pack results;
    for (const Value* param : kept) {
      const auto found = std::find(exit->operands.begin() + 1, exit->operands.end(), param);
      if (found != exit->operands.end()) results.push_back(body->owner->result(found - exit->operands.begin() - 1));
    }
    if (results.size() == kept.size()) pending_.push_back(std::move(results));
  }
}

}  // namespace cl2cm::analysis
