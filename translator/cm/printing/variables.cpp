#include "translator/cm/printing/variables.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "translator/analysis/structure.h"
#include "translator/cm/printing/regions.h"

namespace cl2cm::cm {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Scalar;
using ir::Value;

constexpr unsigned kMaxOperationsPerStatement = 12;
constexpr unsigned kMaxTaps = 9;
constexpr unsigned kOperationsPerLoad = 3;  // as its text is long
constexpr size_t kMaxRepeats = 3;
// Each test for interference costs the product of two variables' members.
constexpr size_t kMaxMembers = 96;

// A region or a row of registers, perhaps widened.
bool isTap(const Value* value) {
  if (value->isOp(Op::ZExt) || value->isOp(Op::SExt)) value = value->operand(0);
  return value->isOp(Op::Shuffle) || (value->hasTrait(ir::kBlock) && value->def->space() == ir::Space::Private);
}

bool isWeightedTap(const Value* value) {
  return value->isOp(Op::Mul) && isTap(value->operand(0)) && analysis::isSameInAllLanes(value->operand(1));
}

// Operations that cost no instruction and little text, so that repeating them is better than naming them.
bool isFree(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::Arg:
    case Op::BufferStart:
    case Op::ViewRows:
    case Op::Bounded:
    case Op::Buffer:
    case Op::Global:
    case Op::ImageInfo:
    case Op::Broadcast: return true;
    case Op::Query:
      return !analysis::isQuery(instruction.result(), ir::Query::UnitId) &&
             !analysis::isQuery(instruction.result(), ir::Query::GangId);
    case Op::ZExt:
    case Op::SExt:
      return instruction.operands[0]->type.scalar != Scalar::Bool && instruction.result()->type.scalar != Scalar::I64;
    case Op::Shuffle: return instruction.result()->name.empty() && isRegion(instruction);
    case Op::SLt: return asCountedMask(instruction.result()).has_value();
    case Op::Add:
    case Op::Mul:
    case Op::Shl: {
      // Compilers merge the repeats of a scalar step such as `x + 16`. Chains of them end at the third.
      const auto isStep = [](const Value* value) {
        return value->def != nullptr && value->name.empty() && value->def->operands.size() == 2 &&
               value->operand(1)->isConstant();
      };
      const Value* result = instruction.result();
      // An unrolled round's counter, `i + 1`, has the name of the counter itself.
      if (result->type == ir::Type(Scalar::I32) && instruction.op == Op::Add && result->operand(1)->isConstant() &&
          result->operand(0)->def == nullptr && !result->name.empty() && result->name == result->operand(0)->name)
        return true;
      // And those of a row's offset, such as `x + pitch * 3`.
      const auto isKnown = [](const Value* value) { return !value->name.empty(); };
      if (result->type == ir::Type(Scalar::I32) && instruction.op == Op::Add && result->name.empty() &&
          isKnown(result->operand(0)) && isStep(result->operand(1)) && isKnown(result->operand(1)->operand(0)))
        return true;
      return result->type == ir::Type(Scalar::I32) && isStep(result) &&
             !analysis::isQuery(result->operand(0), ir::Query::UnitId) &&
             !(isStep(result->operand(0)) && isStep(result->operand(0)->operand(0)));
    }
    default: return false;
  }
}

// Such as `x < width`, which says more than any name for it.
bool isPlainComparison(const Value* value) {
  const auto isPlain = [](const Value* operand) {
    if (operand->isOp(Op::Broadcast)) operand = operand->operand(0);
    return operand->isSplat() || !operand->name.empty() || operand->isOp(Op::Arg);
  };
  return value->name.empty() && value->hasTrait(ir::kCompare) && std::ranges::all_of(value->def->operands, isPlain);
}

bool insertsWhole(const Instruction& insertion) {
  const std::vector<Move> moves = movesOf(insertion);
  const ir::Type source = insertion.operands[1]->type;
  return moves.size() == 1 && moves[0].iterations == 1 &&
         (source.isScalar() || (moves[0].count == static_cast<int>(source.count()) && moves[0].from.stride == 1));
}

bool addsTap(const Value* value) {
  if (!value->isOp(Op::Add)) return false;
  const Value* term = value->operand(1);
  return isWeightedTap(term) || (term->isOp(Op::ZExt) && isTap(term));
}

// Whether the operand is printed with a member call, or more than once.
bool needsVariable(const Instruction& user, size_t position) {
  const Value* operand = user.operands[position];
  switch (user.op) {
    case Op::Insert: return position == 0 || !insertsWhole(user);
    case Op::Shuffle:
    case Op::Broadcast:
    case Op::Bitcast: return !operand->type.isScalar();
    case Op::Permute: return position == 0;
    // A declaration says what would otherwise be a cast around a long expression.
    case Op::ZExt:
    case Op::SExt:
    case Op::UToF:
    case Op::SToF: return !operand->type.isScalar() && ir::bytesOf(operand->type.scalar) < 4 && operand->isOp(Op::Add);
    // Or what the compiler would otherwise add up as ints.
    case Op::Abs:
    case Op::LShr:
    case Op::AShr:
      return !operand->type.isScalar() && ir::bytesOf(operand->type.scalar) < 4 && operand->hasTrait(ir::kModular);
    case Op::WriteOwords:
    case Op::WriteTile: return position == ir::kValueOperand && isOneMessage(user) && !operand->isOp(Op::Broadcast);
    default: return false;
  }
}

const ir::Block* blockOf(const Value* value) { return value->def != nullptr ? value->def->parent : value->block; }

const Instruction* statementOf(const Value* value) { return value->def != nullptr ? value->def : value->block->owner; }

// The value that a jump's operand becomes, or null for a condition or a function's result.
const Value* destinationOf(const Instruction& jump, size_t position) {
  if (jump.op == Op::Loop) return jump.blocks[0]->param(position);
  const Instruction* owner = jump.parent->owner;
  if (jump.op == Op::BreakIf) return position == 0 ? nullptr : owner->result(position - 1);
  if (jump.op != Op::Yield || owner == nullptr) return nullptr;
  return owner->op == Op::Loop ? jump.parent->param(position) : owner->result(position);
}

}  // namespace

Variables::Variables(const LoweredKernel& kernel, const ir::Function& function) : kernel_(kernel) {
  int next = 1;
  number(*function.body, next);
  findUses(*function.body);
  for (const auto& param : function.body->params) addVariable(param.get());
  for (auto& [value, info] : values_) std::ranges::sort(info.uses, {}, &Use::position);
  std::unordered_map<std::string, Value*> lastOfName;
  coalesce(*function.body, lastOfName);
  for (const Variable& variable : variables_ | std::views::reverse) {
    if (variable.members.empty()) continue;
    homes_[homeOf(variable)].push_back(&variable);
    sourceNames_.insert(variable.sourceName);
    if (variable.members[0]->type.isScalar()) scalarNames_.insert(variable.sourceName);
  }
}

const Variables::ValueInfo& Variables::infoOf(const Value* value) const {
  static const ValueInfo kUnused;
  const auto entry = values_.find(value);
  return entry == values_.end() ? kUnused : entry->second;
}

void Variables::number(const ir::Block& block, int& next) {
  for (const auto& instruction : block.instructions) {
    const int begin = next;
    next += 2;  // a loop's parameters are defined in between
    if (instruction->writes()) writes_.push_back(begin);
    for (const auto& nested : instruction->blocks) number(*nested, next);
    spans_[instruction.get()] = {begin, next++};
  }
}

bool Variables::isStatement(const Instruction& instruction) const {
  if (instruction.op == Op::Variable) return isUsed(instruction.result());
  if (instruction.writes() || (ir::hasTrait(instruction.op, ir::kUnique) && instruction.op != Op::Permute)) return true;
  return std::ranges::any_of(instruction.results, [&](const auto& each) { return variableOf(each.get()) != nullptr; });
}

bool Variables::isExpression(const Instruction& instruction) const {
  switch (instruction.op) {
    case Op::Select: {
      // A choice that goes on into another, or around a loop, reads better as a merge into its variable.
      const Instruction* user = firstUserOf(instruction.result());
      return instruction.result()->type.isScalar() ||
             (!instruction.operands[0]->type.isScalar() && instruction.result()->name.empty() &&
              user->op != Op::Select && !ir::hasTrait(user->op, ir::kControl));
    }
    case Op::Shuffle: return isRegion(instruction);
    case Op::Insert: return false;
    case Op::Permute: return true;
    case Op::Query: {
      const Instruction* user = firstUserOf(instruction.result());
      return user->op == Op::Mul && user->operands[1]->isConstant();
    }
    case Op::Load:
    case Op::LoadRow:
    case Op::LoadBlock: return !instruction.writes();
    default: return instruction.isPure();
  }
}

// Whether a value only passes through its name on the way to another value of that name. A long sum does not, so that
// its statements can fold into a loop.
bool Variables::isInterim(const Value* value) const {
  const Instruction* user = firstUserOf(value);
  if (user->op == Op::Broadcast) user = firstUserOf(user->result());
  if (user->results.size() != 1 || user->result()->name != value->name) return false;
  if (user->op == Op::Select) return true;
  unsigned taps = 1;
  for (const Value* each = value; addsTap(each) && taps <= kMaxTaps; each = each->operand(0)) ++taps;
  for (; user->op == Op::Add && addsTap(user->result()) && taps <= kMaxTaps; user = firstUserOf(user->result())) ++taps;
  return (addsTap(value) || isWeightedTap(value)) && firstUserOf(value)->op == Op::Add && taps <= kMaxTaps;
}

// Words are signed unless something says otherwise, such as the declaration of the buffer that they belong to.
int Variables::declaredSignedness(const Instruction& access) const {
  const Value* base = access.operands[ir::kBaseOperand];
  const std::vector<ArgInfo>& args = kernel_.simd.signature().args;
  if (!base->isOp(Op::Buffer) || base->def->as<ir::BufferAttrs>().argument >= args.size() ||
      access.dataType().scalar != Scalar::I16)
    return 0;
  return args[base->def->as<ir::BufferAttrs>().argument].canonicalTypeName.starts_with("ushort") ? -1 : 0;
}

bool Variables::isInlined(const Instruction& instruction) {
  if (instruction.results.size() != 1) return false;
  const Value* value = instruction.result();
  const ValueInfo& info = infoOf(value);
  if (instruction.op == Op::Variable) return true;
  if (isFree(instruction) && (!info.needsVariable || value->type.isScalar())) return true;
  // Compilers also merge the products that several sums of taps have in common.
  if (isWeightedTap(value) && value->operand(1)->isSplat() && !info.needsVariable && info.firstUser->op == Op::Add &&
      (value->name.empty() || value->name == info.firstUser->result()->name))
    return true;
  if (isPlainComparison(value) && !info.needsVariable && info.uses.size() <= kMaxRepeats) return true;
  if (info.needsVariable || info.uses.size() != 1 || !isExpression(instruction)) return false;
  const Instruction* statement = info.uses[0].statement;
  // A jump assigns to a variable anyway, which then takes the name. A result has that of its function.
  const auto operand = std::ranges::find(statement->operands, value);
  const bool returns = statement->op == Op::Yield && statement->parent->owner == nullptr;
  const bool isAssigned = operand != statement->operands.end() &&
                          (returns || destinationOf(*statement, operand - statement->operands.begin()) != nullptr);
  const auto write = std::ranges::upper_bound(writes_, spans_.at(&instruction).begin);
  // A statement of the source should stay on its side of a store or barrier.
  const bool staysInPlace = value->type.isScalar() || write == writes_.end() || *write >= info.uses[0].position;
  if (statement->parent != instruction.parent ||
      (!value->name.empty() && !(isAssigned && staysInPlace) && !isInterim(value)))
    return false;
  // A long test still reads best in one piece.
  if (statement->op == Op::Precondition) return true;
  if (instruction.reads()) {
    // Even the store that is the user may overlap a region of registers.
    const bool isArray = instruction.operands[ir::kBaseOperand]->isOp(Op::Variable);
    if (write != writes_.end() && *write < info.uses[0].position + (isArray ? 1 : 0)) return false;
    if (!isTap(value)) operationCounts_[statement] += kOperationsPerLoad;
  }
  // A long sum is cut between its terms, not inside one.
  if (isWeightedTap(value) || (isTap(value) && instruction.reads())) return true;
  return ++operationCounts_[statement] <= kMaxOperationsPerStatement;
}

void Variables::useOperands(const Instruction& instruction, const std::vector<Use>& uses) {
  const bool keepsMeaning = instruction.op == Op::Shuffle || instruction.op == Op::Insert ||
                            instruction.op == Op::Broadcast || instruction.op == Op::Select ||
                            instruction.op == Op::Permute;
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    Value* operand = instruction.operands[i];
    const Value* destination = destinationOf(instruction, i);
    if (operand->isConstant() || (destination != nullptr && destination->def != nullptr && !isUsed(destination)))
      continue;

    if (instruction.op == Op::ImageInfo ||
        (instruction.op == Op::Atomic && i > ir::kValueOperand &&
         instruction.as<ir::AtomicAttrs>().operation != ir::AtomicOp::CompareExchange))
      continue;
    const Value* heir = keepsMeaning ? instruction.result() : destination;
    const int signedness = heir != nullptr                               ? infoOf(heir).signedness
                           : readsSigned(instruction, scalars_)          ? 1
                           : ir::hasTrait(instruction.op, ir::kUnsigned) ? -1
                                                                         : 0;
    ValueInfo& info = values_[operand];
    info.uses.insert(info.uses.end(), uses.begin(), uses.end());
    info.firstUser = &instruction;
    info.needsVariable |= needsVariable(instruction, i);
    const bool isStored = instruction.isAccess() && instruction.results.empty() && i == ir::kValueOperand;
    info.signedness += isStored ? declaredSignedness(instruction) : std::clamp(signedness, -1, 1);
  }
}

// Backwards, so that all uses of a value are known at its definition.
void Variables::findUses(const ir::Block& block) {
  for (const auto& owned : block.instructions | std::views::reverse) {
    const Instruction& instruction = *owned;
    for (const auto& nested : instruction.blocks | std::views::reverse) findUses(*nested);
    const bool hasUses = std::ranges::any_of(instruction.results, [&](const auto& each) { return isUsed(each.get()); });
    if (hasUses && instruction.isAccess()) values_[instruction.result()].signedness += declaredSignedness(instruction);
    if (hasUses && isInlined(instruction)) {
      Value* result = instruction.result();
      const bool isAlias = instruction.operands.size() == 1 && isFree(instruction);
      if (isAlias && !instruction.operands[0]->isConstant() && instruction.operands[0]->name.empty()) {
        instruction.operands[0]->name = result->name;
      }
      useOperands(instruction, std::vector(infoOf(result).uses));
      continue;
    }
    for (const auto& result : instruction.results) {
      if (isUsed(result.get()) || (hasUses && instruction.op == Op::Call)) addVariable(result.get());
    }
    if (instruction.op == Op::Loop) {
      for (const auto& param : instruction.blocks[0]->params) addVariable(param.get());
    }
    if (!isStatement(instruction)) continue;
    // These write their results while they still read their operands.
    const bool overlaps = instruction.op == Op::Shuffle || instruction.op == Op::Insert ||
                          (instruction.op == Op::Call && instruction.results.size() > 1);
    const Span span = spans_.at(&instruction);
    useOperands(instruction, {{&instruction, overlaps ? span.end : span.begin}});
    if (instruction.op == ir::Op::Insert && !instruction.operands[0]->isConstant()) {
      for (Use& use : values_[instruction.operands[0]].uses) {
        if (use.statement == &instruction) use.position = span.begin;
      }
    }
  }
}

void Variables::addVariable(Value* value) {
  ValueInfo& info = values_[value];
  info.variable = &variables_.emplace_back(Variable{{value}, value->name, info.signedness});
}

void Variables::coalesce(const ir::Block& block, std::unordered_map<std::string, Value*>& lastOfName) {
  for (const auto& instruction : block.instructions) {
    // Copies inside a loop matter most, so they go first.
    for (const auto& nested : instruction->blocks) {
      for (const auto& jump : nested->instructions | std::views::reverse) {
        if (jump->op == Op::Loop) continue;
        for (size_t i = 0; i < jump->operands.size(); ++i) tryToShare(destinationOf(*jump, i), jump->operands[i]);
      }
    }
    if (instruction->op == Op::Loop) {
      const ir::Block& body = *instruction->blocks[0];
      for (const auto& exit : body.instructions) {
        for (size_t i = 1; exit->op == Op::BreakIf && i < exit->operands.size(); ++i) {
          const Value* result = instruction->result(i - 1);
          for (const auto& param : body.params) {
            if (!result->name.empty() && param->name == result->name) tryToShare(param.get(), result);
          }
        }
      }
      for (const auto& param : body.params) {
        tryToShare(param.get(), instruction->operands[param->position]);
        lastOfName[variableOf(param.get())->sourceName] = param.get();
      }
    }
    const auto shareByName = [&] {
      for (const auto& result : instruction->results) {
        if (result->name.empty() || variableOf(result.get()) == nullptr) continue;
        const Value* earlier = std::exchange(lastOfName[result->name], result.get());
        if (earlier != nullptr && analysis::isWithin(&block, *blockOf(earlier))) tryToShare(earlier, result.get());
      }
    };
    if (instruction->op == Op::If) shareByName();
    for (const auto& nested : instruction->blocks) coalesce(*nested, lastOfName);
    if (instruction->op == Op::Select && !instruction->result()->type.isScalar()) {
      tryToShare(instruction->result(), instruction->operands[2]);
      tryToShare(instruction->result(), instruction->operands[1]);
    }
    if (instruction->op == Op::Insert) tryToShare(instruction->result(), instruction->operands[0]);
    shareByName();
  }
}

bool Variables::reuse(const Variable& spent, const Value* value) {
  if (spent.members.empty() || value->def == nullptr || !value->def->blocks.empty() ||
      variableOf(value)->members.size() != 1)
    return false;
  tryToShare(spent.members[0], value);
  return variableOf(value) == &spent;
}

void Variables::tryToShare(const Value* a, const Value* b) {
  if (a == nullptr || a->type != b->type) return;
  Variable* kept = infoOf(a).variable;
  Variable* merged = infoOf(b).variable;
  if (kept == nullptr || merged == nullptr || kept == merged) return;
  if (kept->members.size() + merged->members.size() > kMaxMembers) return;
  // The vectoriser calls what a loop leaves in `x` "x_final".
  const auto stem = [](const std::string& name) { return name.substr(0, name.find("_final")); };
  if (!kept->sourceName.empty() && !merged->sourceName.empty() && stem(kept->sourceName) != stem(merged->sourceName))
    return;
  for (const Value* x : kept->members) {
    for (const Value* y : merged->members) {
      if (definedAt(x) == definedAt(y) || isLiveAt(x, y) || isLiveAt(y, x)) return;
    }
  }
  for (Value* member : std::exchange(merged->members, {})) {
    kept->members.push_back(member);
    values_[member].variable = kept;
  }
  if (kept->sourceName.empty()) kept->sourceName = merged->sourceName;
  kept->signedness += merged->signedness;
}

int Variables::definedAt(const Value* value) const {
  const Instruction* statement = statementOf(value);
  if (statement == nullptr) return 0;
  const Span span = spans_.at(statement);
  return value->def == nullptr ? span.begin + 1 : statement->blocks.empty() ? span.begin : span.end;
}

bool Variables::isUsedWithin(const Value* value, int after, int last) const {
  const std::vector<Use>& uses = infoOf(value).uses;
  const auto use = std::ranges::upper_bound(uses, after, {}, &Use::position);
  return use != uses.end() && use->position <= last;
}

// Whether some path from the definition of one value reaches a use of another, earlier one.
bool Variables::isLiveAt(const Value* value, const Value* definition) const {
  int position = definedAt(definition);
  if (definedAt(value) > position) return false;
  for (const ir::Block* block = blockOf(definition);; block = block->owner->parent) {
    const int last = spans_.at(&block->yield()).end;
    if (isUsedWithin(value, position, last)) return true;
    if (block == blockOf(value) || block->owner == nullptr) return false;
    const Span owner = spans_.at(block->owner);
    if (block->owner->op == Op::Loop && definedAt(value) < owner.begin && isUsedWithin(value, owner.begin, last)) {
      return true;
    }
    position = owner.end;
  }
}

// The statement, in the innermost block around all members, that holds the first of them.
const Instruction* Variables::homeOf(const Variable& variable) const {
  const Instruction* home = nullptr;
  for (const Value* member : variable.members) {
    const Instruction* statement = statementOf(member);
    if (statement == nullptr) return nullptr;
    if (home == nullptr || spans_.at(statement).begin < spans_.at(home).begin) home = statement;
  }
  for (const Value* member : variable.members) {
    while (!analysis::isWithin(statementOf(member)->parent, *home->parent)) home = home->parent->owner;
  }
  return home;
}

std::vector<const Variable*> Variables::declaredAt(const Instruction& statement) const {
  const auto entry = homes_.find(&statement);
  return entry == homes_.end() ? std::vector<const Variable*>{} : entry->second;
}

bool Variables::reads(const Value* value, const Variable* variable) const {
  if (const Variable* own = variableOf(value)) return own == variable;
  return value->def != nullptr &&
         std::ranges::any_of(value->def->operands, [&](const Value* operand) { return reads(operand, variable); });
}

}  // namespace cl2cm::cm
