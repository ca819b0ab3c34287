#include "translator/cm/printing/restore_calls.h"

#include <algorithm>
#include <map>

#include <unordered_set>
#include <utility>

#include "translator/analysis/structure.h"
#include "translator/ir/builder.h"

namespace cl2cm::cm {
namespace {

using namespace ir;

constexpr size_t kFewestOperations = 5;
constexpr size_t kMostResults = 8;
// Masks, sizes and what two calls had in common may join the source's parameters.
constexpr size_t kExtraParameters = 4;

using Instructions = std::vector<Instruction*>;

// What is no value of its own in CM, so that each function spells it for itself.
bool isSpelledOut(const Value* value) {
  return value->isOp(Op::Buffer) || value->isOp(Op::Global) || value->isOp(Op::ImageInfo) ||
         value->isOp(Op::Broadcast) || value->isOp(Op::BufferStart) || asCountedMask(value);
}

bool isSpelledOut(const Instruction& in) { return in.results.size() == 1 && isSpelledOut(in.result()); }

// What one call has become: instructions of one block, with nothing between them that cannot go first.
struct Run {
  Instructions members;
  Instructions steps;  // those that the function will have, nested ones included
  Values parameters;
  Values results;
  std::vector<Value*> constants;  // that its steps read, in order
  std::vector<int64_t> shape;     // equal in runs that one function can stand for, if their attributes are

  bool isLike(const Run& other) const {
    const auto sameAttributes = [](const Instruction* a, const Instruction* b) { return equal(a->attrs, b->attrs); };
    return shape == other.shape && std::ranges::equal(steps, other.steps, sameAttributes);
  }
};

// Finds the steps, parameters and shape of a run.
class Surveyor {
 public:
  explicit Surveyor(Run& run) : run_(run), isMember_(run.members.begin(), run.members.end()) {}

  bool survey(const analysis::Users& users) {
    for (Instruction* member : run_.members) {
      if (isSpelledOut(*member)) continue;
      visit(*member);
      for (Value* result : member->resultValues()) {
        if (!escapes(result, users)) continue;
        run_.results.push_back(result);
        run_.shape.push_back(numbers_.at(result));
      }
    }
    const auto isAddress = [](const Value* value) { return isPointer(value->type.scalar); };
    return std::ranges::none_of(run_.parameters, isAddress) && std::ranges::none_of(run_.results, isAddress);
  }

  bool escapes(const Value* value, const analysis::Users& users) const {
    const auto own = users.find(value);
    return own != users.end() && std::ranges::any_of(own->second, [&](const Instruction* user) {
             const Instruction* outer = user;
             while (outer->parent != run_.members[0]->parent) outer = outer->parent->owner;
             return !isMember_.contains(outer) || (isSpelledOut(*outer) && escapes(outer->result(), users));
           });
  }

 private:
  void define(const Value* value) {
    numbers_.emplace(value, numbers_.size());
    run_.shape.insert(run_.shape.end(), {static_cast<int64_t>(value->type.scalar), value->type.rows, value->type.cols});
  }

  void read(const Instruction& user, Value* value) {
    if (value->isConstant()) {
      // The printer may count on any other constant.
      const bool mayDiffer = value->isSplat() && value->type.scalar != Scalar::Bool &&
                             (hasTrait(user.op, kElementwise | kControl) || user.isAccess());
      run_.constants.push_back(value);
      run_.shape.insert(run_.shape.end(), {-1, static_cast<int64_t>(value->type.scalar), value->type.count()});
      if (!mayDiffer) run_.shape.insert(run_.shape.end(), value->bits.begin(), value->bits.end());
      return;
    }
    run_.shape.push_back(numbers_.at(value));
  }

  void visit(Instruction& step) {
    for (Value* operand : step.operands) {
      if (operand->isConstant() || numbers_.contains(operand)) continue;
      if (isSpelledOut(operand)) {
        visit(*operand->def);
      } else {
        run_.parameters.push_back(operand);
        define(operand);
      }
    }
    run_.steps.push_back(&step);
    run_.shape.push_back(-2 - static_cast<int64_t>(step.op));
    for (Value* operand : step.operands) read(step, operand);
    for (const auto& block : step.blocks) {
      for (const auto& param : block->params) define(param.get());
      for (const auto& nested : block->instructions) visit(*nested);
    }
    for (const auto& result : step.results) define(result.get());
  }

  Run& run_;
  std::unordered_set<const Instruction*> isMember_;
  std::unordered_map<const Value*, int64_t> numbers_;
};

std::string nameFor(const Value* argument) {
  const bool isAlias = argument->hasTrait(kConvert | kAccess) || argument->isOp(Op::Shuffle);
  if (!argument->name.empty() || !isAlias) return argument->name;
  const std::string source = nameFor(argument->operand(0));
  return argument->hasTrait(kAccess) && !source.empty() ? source + "Data" : source;
}

// Copies a run into a function.
class Copier {
 public:
  Copier(Function& function, const Run& run) : function_(function), b(function) {
    for (const Value* parameter : run.parameters)
      (copies_[parameter] = addParameter(parameter->type))->name = nameFor(parameter);
    for (const Instruction* step : run.steps) {
      firstConstant_[step] = count_;
      count_ += std::ranges::count_if(step->operands, &Value::isConstant);
    }
  }

  Value* addParameter(Type type) { return function_.body->addParam(type); }
  void replaceConstant(size_t number, Value* parameter) { replaced_[number] = parameter; }

  void copy(const Run& run) {
    for (const Instruction* member : run.members) {
      if (!isSpelledOut(*member)) copy(*member);
    }
    Values results;
    for (const Value* result : run.results) {
      results.push_back(copies_.at(result));
      function_.resultTypes.push_back(result->type);
    }
    b.yield(results);
  }

 private:
  void copy(const Instruction& old) {
    Values operands;
    size_t number = firstConstant_[&old];
    for (const Value* operand : old.operands) {
      if (operand->isConstant()) {
        const auto parameter = replaced_.find(number++);
        operands.push_back(parameter != replaced_.end() ? b.broadcast(parameter->second, operand->type)
                                                        : function_.constant(operand->type, operand->bits));
        continue;
      }
      const auto known = copies_.find(operand);
      if (known == copies_.end() || !analysis::isWithin(&b.block(), blockOf(known->second))) copy(*operand->def);
      operands.push_back(copies_.at(operand));
    }
    b.location = {old.location.file, old.location.line, old.location.column};
    Instruction& fresh = b.append(old.op, std::move(operands), {}, old.attrs);
    for (const auto& block : old.blocks) {
      b.enter(fresh.addBlock());
      for (const auto& param : block->params)
        (copies_[param.get()] = b.block().addParam(param->type))->name = param->name;
      for (const auto& nested : block->instructions) copy(*nested);
      b.leave();
    }
    for (const auto& result : old.results) (copies_[result.get()] = fresh.addResult(result->type))->name = result->name;
  }

  static const Block& blockOf(const Value* value) {
    return value->def != nullptr ? *value->def->parent : *value->block;
  }

  Function& function_;
  Builder b;
  std::unordered_map<const Value*, Value*> copies_;
  std::unordered_map<const Instruction*, size_t> firstConstant_;
  std::map<size_t, Value*> replaced_;
  size_t count_ = 0;
};

class Restorer {
 public:
  Restorer(Module& module, Function& caller) : module_(module), caller_(caller), calls_(module.inlinedCalls) {}

  // Inner functions first, so that their calls can move along with the outer ones.
  void restoreAll() {
    std::vector<size_t> depths{0};
    std::map<std::string, size_t> deepest;
    for (const InlinedCall& call : calls_) {
      depths.push_back(depths[call.site.call] + 1);
      deepest[call.sourceName] = std::max(deepest[call.sourceName], depths.back());
    }
    for (size_t depth = std::ranges::max(depths); depth > 0; --depth) {
      for (const auto& [name, own] : deepest) {
        if (own == depth) restore(name);
      }
    }
  }

 private:
  // The call of that function that an instruction came from, or 0.
  uint32_t callOf(const Instruction& in, const std::string& name) const {
    uint32_t call = in.location.call;
    while (call != 0 && calls_[call - 1].sourceName != name) call = calls_[call - 1].site.call;
    return call;
  }

  void findRuns(const Block& block, const std::string& name, std::vector<Run>& runs) const {
    uint32_t current = 0;
    std::unordered_set<const Instruction*> members;
    for (const auto& in : block.instructions) {
      const auto isInner = [&](const Value* operand) { return members.contains(operand->def); };
      const bool followsRun = std::ranges::any_of(in->operands, isInner);
      const uint32_t call = in->op == Op::Yield || in->op == Op::BreakIf ? 0 : callOf(*in, name);
      const bool isInput = isSpelledOut(*in) || hasTrait(in->op, kInput);
      if (!followsRun && in->isPure() && (call == 0 || isInput)) continue;
      if (call != current && !(isInput && followsRun)) {
        current = call;
        members.clear();
        if (call != 0) runs.emplace_back();
      }
      if (current != 0) {
        members.insert(runs.back().members.emplace_back(in.get()));
        continue;
      }
      for (const auto& nested : in->blocks) findRuns(*nested, name, runs);
    }
  }

  void restore(const std::string& name) {
    std::vector<Run> runs;
    findRuns(*caller_.body, name, runs);
    if (runs.empty()) return;
    const InlinedCall& source = *std::ranges::find(calls_, name, &InlinedCall::sourceName);
    const analysis::Users users = analysis::usersIn(caller_);
    std::vector<std::vector<Run*>> kinds;
    size_t count = 0;
    for (Run& run : runs) {
      const bool isPossible = Surveyor(run).survey(users);
      const auto isOperation = [](const Instruction* in) { return !isSpelledOut(*in) && in->op != Op::Yield; };
      if (std::cmp_less(std::ranges::count_if(run.steps, isOperation), kFewestOperations)) continue;
      ++count;
      if (!isPossible || run.results.size() > kMostResults) continue;
      const auto kind = std::ranges::find_if(kinds, [&](const auto& each) { return each[0]->isLike(run); });
      (kind != kinds.end() ? *kind : kinds.emplace_back()).push_back(&run);
    }
    if (kinds.empty()) return;
    const std::vector<Run*>& most = *std::ranges::max_element(kinds, {}, &std::vector<Run*>::size);
    if (most.size() > 1 || count == 1) restore(source, most, users);
  }

  // A kernel's argument that every call passes keeps its name, as a surface does.
  static void dropCommonArguments(const std::vector<Run*>& runs) {
    for (auto i = std::ssize(runs[0]->parameters); i-- > 0;) {
      const Value* first = runs[0]->parameters[i];
      if (!first->isOp(Op::Arg) ||
          std::ranges::any_of(runs, [&](const Run* run) { return run->parameters[i] != first; }))
        continue;
      for (Run* run : runs) run->parameters.erase(run->parameters.begin() + i);
    }
  }

  void restore(const InlinedCall& source, const std::vector<Run*>& runs, const analysis::Users& users) {
    // Constants that differ between the calls become parameters, each with a value for every call.
    const Run& model = *runs[0];
    dropCommonArguments(runs);
    std::vector<std::pair<Values, std::vector<size_t>>> differing;
    for (size_t i = 0; i < model.constants.size(); ++i) {
      Values values;
      for (const Run* run : runs) {
        const Value* constant = run->constants[i];
        values.push_back(caller_.constant(constant->type.scalar, constant->bits[0]));
      }
      if (std::ranges::count(values, values[0]) == std::ssize(values)) continue;
      const auto known = std::ranges::find_if(differing, [&](const auto& each) { return each.first == values; });
      (known != differing.end() ? *known : differing.emplace_back(values, std::vector<size_t>())).second.push_back(i);
    }
    if (model.parameters.size() + differing.size() > source.parameterCount + kExtraParameters) return;

    Function& function = module_.addFunction(caller_.name + "." + source.sourceName);
    function.sourceName = source.sourceName;
    function.location = source.function;
    function.stage = Stage::Lowered;
    Copier copier(function, model);
    for (const auto& [values, places] : differing) {
      Value* parameter = copier.addParameter(values[0]->type);
      for (const size_t place : places) copier.replaceConstant(place, parameter);
    }
    copier.copy(model);
    const bool isPure =
        !analysis::contains(*function.body, [](const Instruction& in) { return in.reads() || in.writes(); });

    std::unordered_map<const Value*, Value*> replacements;
    std::vector<std::unique_ptr<Instruction>> removed;
    std::unordered_set<const Instruction*> staying;
    for (Run* run : runs) {
      const Surveyor surveyor(*run);
      for (const Instruction* member : run->members) {
        if (isSpelledOut(*member) && surveyor.escapes(member->result(), users)) staying.insert(member);
      }
    }
    for (size_t i = 0; i < runs.size(); ++i) {
      auto call = std::make_unique<Instruction>();
      call->op = Op::Call;
      call->attrs = CallAttrs{function.name, isPure};
      call->operands = runs[i]->parameters;
      for (const auto& each : differing) call->operands.push_back(each.first[i]);
      call->location = calls_[callOf(*runs[i]->members[0], source.sourceName) - 1].site;
      for (const Value* result : runs[i]->results)
        (replacements[result] = call->addResult(result->type))->name = result->name;
      replace(*runs[i], std::move(call), staying, removed);
    }
    walk(*caller_.body, [&](Instruction& in) {
      for (Value*& operand : in.operands) {
        if (const auto found = replacements.find(operand); found != replacements.end()) operand = found->second;
      }
    });
  }

  // The call follows what stood between the run's members, and precedes the members that stay.
  static void replace(const Run& run, std::unique_ptr<Instruction> call,
                      const std::unordered_set<const Instruction*>& staying,
                      std::vector<std::unique_ptr<Instruction>>& removed) {
    Block& block = *(call->parent = run.members[0]->parent);
    std::vector<std::unique_ptr<Instruction>> rest;
    std::vector<std::unique_ptr<Instruction>> after;
    after.push_back(std::move(call));
    auto next = run.members.begin();
    for (auto& in : block.instructions) {
      if (next == run.members.end() || in.get() != *next) {
        rest.push_back(std::move(in));
        continue;
      }
      (staying.contains(in.get()) ? after : removed).push_back(std::move(in));
      if (++next == run.members.end()) std::ranges::move(after, std::back_inserter(rest));
    }
    block.instructions = std::move(rest);
  }

  Module& module_;
  Function& caller_;
  const std::vector<InlinedCall>& calls_;
};

}  // namespace

void restoreCalls(LoweredKernel& kernel) {
  Module& module = kernel.simd.module;
  for (Function* function : kernel.functions) Restorer(module, *function).restoreAll();
  kernel.functions = calledFrom(module, kernel.simd.entry());
}

}  // namespace cl2cm::cm
