#include "translator/cm/printing/function_printer.h"

#include <algorithm>
#include <utility>

#include "translator/analysis/structure.h"
#include "translator/cm/printing/join_arrays.h"
#include "translator/cm/printing/regions.h"
#include "translator/cm/printing/roll_statements.h"
#include "translator/cm/printing/suggest_names.h"

namespace cl2cm::cm {

using ir::Instruction;
using ir::Op;
using ir::Scalar;
using ir::Value;

namespace {

constexpr unsigned kMostNumbered = 16;

std::string kernelSpecifiers(const LoweredKernel& kernel, bool flushesDenormals) {
  const bool computesReals = std::ranges::any_of(kernel.functions, [](const ir::Function* function) {
    return analysis::contains(*function->body, [](const Instruction& instruction) {
      return ir::hasTrait(instruction.op, ir::kElementwise) && ir::isFloat(instruction.operands[0]->type.scalar);
    });
  });
  const std::string control = fmt::format(" _GENX_FLOAT_CONTROL_(CM_DENORM_{})", flushesDenormals ? "FTZ" : "ALLOW");
  return "extern \"C\" _GENX_MAIN_" + (computesReals ? control : "");
}

// The type of the first value that has lanes.
ir::Type lanesOf(const ir::Values& values) {
  const auto found = std::ranges::find_if(values, [](const Value* value) { return !value->type.isScalar(); });
  return found != values.end() ? (*found)->type : ir::Type();
}

// The components of a built-in function's vector parameter come with one name.
const ir::Function& withDistinctParameters(const ir::Function& function) {
  const ir::Values params = function.body->paramValues();
  for (auto first = params.begin(), end = first; first != params.end(); first = end) {
    const std::string name = (*first)->name;
    end = std::find_if(first, params.end(), [&](const Value* param) { return param->name != name; });
    for (auto each = first; each != end && !name.empty() && end - first > 1 && end - first <= 4; ++each)
      (*each)->name = fmt::format("{}.{}", name, "xyzw"[each - first]);
  }
  return function;
}

}  // namespace

CType storedType(const Expression& value, ir::Type type) {
  const bool fits = bitsOf(value.type) == ir::bitsOf(type.scalar);
  return elementOf(type, fits ? !isUnsigned(value.type) : type.scalar != Scalar::I8);
}

FunctionPrinter::FunctionPrinter(KernelContext& context, const ir::Function& function)
    : context_(context),
      kernel_(context.kernel),
      function_(function),
      names_(context.file.names),
      variables_(context.kernel, withDistinctParameters(function)) {
  // The edge function has no source of its own, and would only repeat the kernel's comments.
  if (function.role == ir::Role::Edge) return;
  for (const ir::Comment& comment : kernel_.simd.module.comments)
    comments_.emplace(std::pair(comment.location.file, comment.location.line), &comment);
}

std::pair<Definition, Callee> FunctionPrinter::print() {
  const ir::Block& body = *function_.body;
  const bool isKernel = &function_ == &kernel_.simd.entry();
  names_.startFunction(isKernel || analysis::contains(body, [&](const Instruction& in) {
                         return ir::hasTrait(in.op, ir::kInput | ir::kAccess) ||
                                (in.op == Op::Call &&
                                 !context_.callees.at(in.as<ir::CallAttrs>().callee).inputs.empty());
                       }));
  callee_.isTemplate = lanesOf(body.paramValues()).count() == kAnyWidth;
  if (callee_.isTemplate) names_.local("N");
  Definition definition{.location = function_.location, .isTemplate = callee_.isTemplate};
  takeComments(function_.location.file, function_.location.line, definition.comments);
  for (const Value* param : body.paramValues()) {
    const Expression& name = introduce(param, {});
    callee_.paramTypes.push_back(name.type);
    definition.parameters.push_back(spell(name.type, param->type) + " " + name.spelling);
  }
  printStatements(body);
  const std::vector<std::string> resultParameters = printReturn(body.yield());
  joinArrays(statements_, names_);
  rollStatements(statements_, [&](unsigned depth) { return counterAt(depth); });

  callee_.inputs.assign(inputs_.begin(), inputs_.end());
  Interface::sort(callee_.inputs);
  for (const Input* input : isKernel ? context_.interface.parameters() : callee_.inputs)
    definition.parameters.push_back(input->declaration(isKernel));
  std::ranges::copy(resultParameters, std::back_inserter(definition.parameters));
  if (isKernel) declareLocalMemory();
  definition.specifiers =
      (isKernel ? kernelSpecifiers(kernel_, context_.file.options.flushesDenormals) : "inline _GENX_") + " " +
      (function_.resultTypes.size() == 1 ? spell(callee_.resultTypes[0], function_.resultTypes[0]) : "void");
  definition.body = std::move(prologue_);
  std::ranges::move(statements_, std::back_inserter(definition.body));
  return {std::move(definition), std::move(callee_)};
}

// Intel's emulator can allocate only once, so the other arrays lie at distances from the first.
void FunctionPrinter::declareLocalMemory() {
  const Input* first = nullptr;
  for (const Input* array : callee_.inputs) {
    if (!array->slmOffset) continue;
    const auto declareAt = [&](const Expression& start, uint32_t offset) {
      const Expression address = offset == 0 ? start : binary(start, "+", number(offset));
      prologue_.push_back({.prefix = "uint", .head = {assignmentOf(use(*array), address)}});
    };
    if (first != nullptr) {
      declareAt(use(*first), *array->slmOffset - first->slmOffset.value_or(0));
      continue;
    }
    first = array;
    prologue_.push_back({.head = {call("cm_slm_init", {number(kernel_.slmBytes)})}});
    declareAt(call("cm_slm_alloc", {number(kernel_.slmBytes)}), *array->slmOffset);
  }
}

// One result is returned. Several go to references, in which a scalar needs a vector around it.
std::vector<std::string> FunctionPrinter::printReturn(const Instruction& yield) {
  std::vector<std::string> parameters;
  for (const Value* value : yield.operands) {
    const Expression result = expression(value);
    const bool isMask = value->type.scalar == Scalar::Bool && yield.operands.size() > 1;
    const CType type = callee_.resultTypes.emplace_back(isMask ? CType::UShort : storedType(result, value->type));
    if (yield.operands.size() == 1) {
      add(begin(Statement::Kind::Jump, {converted(result, type)}, "return"));
      break;
    }
    const Expression name = word(names_.local(value->name.empty() ? "result" : value->name + "Out"), type, false);
    const bool isScalar = value->type.isScalar();
    parameters.push_back((isScalar ? instance("vector_ref", spell(type), 1) : spell(type, value->type, "_ref")) + " " +
                         name.spelling);
    evaluate(assignmentOf(isScalar ? element(name, {number(0)}) : name, result));
  }
  return parameters;
}

Expression FunctionPrinter::use(const Input& input) {
  inputs_.insert(&input);
  return word(input.param.name, input.type);
}

void FunctionPrinter::noteLine(ir::Location location) {
  if (location.line != 0) pendingLines_.emplace(location.file, location.line);
}

void FunctionPrinter::takeComments(uint32_t file, uint32_t line, std::vector<std::string>& comments) {
  const auto [first, last] = comments_.equal_range({file, line});
  for (auto each = first; each != last; ++each) comments.push_back(each->second->text);
  comments_.erase(first, last);
}

Statement FunctionPrinter::begin(Statement::Kind kind, Expressions head, std::string prefix) {
  nameNumbers(head, {});
  Statement statement{.kind = kind, .prefix = std::move(prefix), .head = std::move(head), .location = location_};
  for (const auto& [file, line] : std::exchange(pendingLines_, {})) takeComments(file, line, statement.comments);
  std::ranges::copy(std::exchange(notes_, {}), std::back_inserter(statement.comments));
  return statement;
}

void FunctionPrinter::evaluate(Expression expression, std::string declaredType) {
  add(begin(Statement::Kind::Plain, {std::move(expression)}, std::move(declaredType)));
}

void FunctionPrinter::addGuarded(Expression condition, Expression effect) {
  Statement guard = begin(Statement::Kind::If, {std::move(condition)});
  guard.body = nested([&] { evaluate(std::move(effect)); });
  add(std::move(guard));
}

Statements FunctionPrinter::nested(const std::function<void()>& fill) {
  Statements outer = std::exchange(statements_, {});
  constantScopes_.emplace_back();
  names_.enterBlock();
  auto temporaries = temporaries_;
  fill();
  temporaries_ = std::move(temporaries);
  names_.leaveBlock();
  constantScopes_.pop_back();
  return std::exchange(statements_, std::move(outer));
}

std::string FunctionPrinter::counterAt(unsigned depth) {
  while (counters_.size() <= depth) counters_.push_back(names_.counter());
  return counters_[depth];
}

CType FunctionPrinter::typeFor(const Value* value, std::optional<CType> natural) {
  const Variable* variable = variables_.variableOf(value);
  if (const auto known = declared_.find(variable); known != declared_.end()) return known->second.type;
  const Scalar scalar = value->type.scalar;
  const int signedness = variable != nullptr ? variable->signedness : variables_.signednessOf(value);
  if (signedness != 0) return elementOf(value->type, signedness > 0);
  // Thread ids are unsigned in CM, but positions are not.
  const bool isPosition = value->type == ir::Type(Scalar::I32) && scalars_.range(value).isNonNegative();
  const bool fits = natural && bitsOf(*natural) == ir::bitsOf(scalar) && !isPosition;
  return elementOf(value->type, fits ? !isUnsigned(*natural) : scalar != Scalar::I8);
}

const Expression& FunctionPrinter::introduce(const Value* value, std::optional<CType> natural) {
  const CType type = typeFor(value, natural);
  const Variable* variable = variables_.variableOf(value);
  const std::string name = names_.scoped(suggestNames(kernel_, variables_, value));
  if (variable->sourceName.empty() && value->def != nullptr) temporaries_[name] = variable;
  return declared_[variable] = word(name, type, value->type.isScalar());
}

const Expression& FunctionPrinter::declare(const Value* value, std::optional<CType> natural) {
  if (const auto known = declared_.find(variables_.variableOf(value)); known != declared_.end()) return known->second;
  const Expression& name = introduce(value, natural);
  evaluate(name, spell(name.type, value->type));
  return name;
}

// A temporary that has served is better than another of the same name with a number.
void FunctionPrinter::reuseTemporary(const Value* value, CType type) {
  const Variable* own = variables_.variableOf(value);
  if (declared_.contains(own) || !own->sourceName.empty()) return;
  const auto takes = [&](const std::string& name) {
    const auto spent = temporaries_.find(name);
    return spent != temporaries_.end() && declared_.at(spent->second).type == type &&
           variables_.reuse(*spent->second, value);
  };
  const std::vector<std::string> wanted = suggestNames(kernel_, variables_, value);
  for (const std::string& name : wanted) {
    if (!names_.isTaken(name) || takes(name)) return;
  }
  for (unsigned number = 2; number <= kMostNumbered && !takes(wanted[0] + std::to_string(number));) ++number;
}

Statement FunctionPrinter::assignment(const Value* value, Expression source) {
  reuseTemporary(value, typeFor(value, source.type));
  const auto known = declared_.find(variables_.variableOf(value));
  if (known != declared_.end()) return begin(Statement::Kind::Plain, {assignmentOf(known->second, std::move(source))});
  const Expression& name = introduce(value, source.type);
  const std::string type = spell(name.type, value->type);
  const bool constructs = source.is(Expression::Kind::Call, type);
  return begin(Statement::Kind::Plain, {constructs ? call(name.spelling, source.operands) : assignmentOf(name, source)},
               type);
}

void FunctionPrinter::printStatement(const Instruction& instruction) {
  noteLine(instruction.location);
  if (instruction.location.line != 0) location_ = instruction.location;
  switch (instruction.op) {
    case Op::Yield: return;
    case Op::If: return printIf(instruction);
    case Op::Loop: return printLoop(instruction);
    case Op::BreakIf: return printBreak(instruction);
    case Op::Variable: return declareArray(instruction);
    case Op::Barrier:
    case Op::Fence: return printFence(instruction);
    case Op::Call: return printCall(instruction);
    case Op::Insert: return printShuffle(instruction);
    default: break;
  }
  if (instruction.isAccess()) return printAccess(instruction);
  if (instruction.op == Op::Select && !instruction.result()->type.isScalar()) return printSelect(instruction);
  if (instruction.op == Op::Shuffle && !isRegion(instruction)) return printShuffle(instruction);
  Expression source = compute(instruction);
  if (instruction.op == Op::Precondition) {
    notes_.insert(instruction.as<ir::PreconditionAttrs>().meaning == ir::PreconditionAttrs::Meaning::NoEdge
                      ? "No work-item of this thread is idle or meets an edge."
                      : "The blocks are aligned, or lie inside their 2-D surfaces.");
  }
  assign(instruction.result(), std::move(source));
}

void FunctionPrinter::printSelect(const Instruction& select) {
  const bool isNew = !declared_.contains(variables_.variableOf(select.result()));
  if ((isNew && !select.operands[0]->type.isScalar()) || asCountedSelect(select))
    return assign(select.result(), choice(select));
  Expression condition = expression(select.operands[0]);
  Expression whenTrue = expression(select.operands[1]);
  Expression whenFalse = expression(select.operands[2]);
  if (isNew) {
    const Expression& name = introduce(select.result(), whenFalse.literal ? whenTrue.type : whenFalse.type);
    evaluate(assignmentOf(name, whenFalse), spell(name.type, select.result()->type));
    return addGuarded(condition, assignmentOf(name, whenTrue));
  }
  const Expression& target = declare(select.result());
  if (whenTrue.is(Expression::Kind::Word, target.spelling)) {
    std::swap(whenTrue, whenFalse);
    condition = negation(condition);
  }
  const bool keeps = whenFalse.is(Expression::Kind::Word, target.spelling);
  if (condition.isScalar) {
    addGuarded(condition, assignmentOf(target, whenTrue));
    if (!keeps) statements_.back().otherwise = {begin(Statement::Kind::Plain, {assignmentOf(target, whenFalse)})};
    return;
  }
  Expressions arguments{converted(whenTrue, target.type), converted(whenFalse, target.type), condition};
  if (keeps) arguments.erase(arguments.begin() + 1);
  evaluate(member(target, "merge", std::move(arguments)));
}

Expression FunctionPrinter::callOf(const Instruction& instruction) {
  const Callee& callee = context_.callees.at(instruction.as<ir::CallAttrs>().callee);
  Expressions arguments;
  for (size_t i = 0; i < instruction.operands.size(); ++i)
    arguments.push_back(argument(instruction.operands[i], callee.paramTypes[i]));
  for (const Input* input : callee.inputs) arguments.push_back(use(*input));
  const bool returns = instruction.results.size() == 1;
  return call(callee.isTemplate ? instance(callee.name, spellCount(lanesOf(instruction.operands))) : callee.name,
              std::move(arguments), returns ? callee.resultTypes[0] : CType::Int,
              returns && instruction.result()->type.isScalar());
}

void FunctionPrinter::printCall(const Instruction& instruction) {
  const Callee& callee = context_.callees.at(instruction.as<ir::CallAttrs>().callee);
  Expression invocation = callOf(instruction);
  if (instruction.results.size() == 1 && variables_.isUsed(instruction.result()))
    return assign(instruction.result(), invocation);
  std::vector<std::pair<const Value*, Expression>> unpacked;
  for (size_t i = 0; instruction.results.size() > 1 && i < instruction.results.size(); ++i) {
    const Value* result = instruction.result(i);
    const CType type = callee.resultTypes[i];
    const bool fits = !result->type.isScalar() && !(callee.isTemplate && isMatrix(result->type));
    if (fits && variables_.variableOf(result) != nullptr && typeFor(result, type) == type) {
      invocation.operands.push_back(declare(result, type));
      continue;
    }
    const Expression name = word(names_.local("result"), type, false);
    evaluate(name, fits ? spell(type, result->type) : instance("vector", spell(type), spellCount(result->type)));
    invocation.operands.push_back(name);
    unpacked.emplace_back(result, result->type.isScalar() ? element(name, {number(0)}) : name);
  }
  evaluate(std::move(invocation));
  for (const auto& [result, source] : unpacked) {
    if (variables_.variableOf(result) != nullptr) assign(result, source);
  }
}

}  // namespace cl2cm::cm
