#include "translator/cm/function_printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "translator/cm/regions.h"
#include "translator/cm/roll_statements.h"
#include "translator/cm/suggest_name.h"

namespace cl2cm::cm {

using ir::Instruction;
using ir::Op;
using ir::Scalar;
using ir::Value;

namespace {

std::string kernelSpecifiers(const LoweredKernel& kernel, bool flushesDenormals) {
  bool computesReals = false;
  for (const ir::Function* function : kernel.functions) {
    ir::walk(*function->body, [&](const Instruction& instruction) {
      if (!ir::hasTrait(instruction.op, ir::kElementwise)) return;
      computesReals |= ir::isFloat(instruction.operands[0]->type.scalar);
    });
  }
  const std::string control = fmt::format(" _GENX_FLOAT_CONTROL_(CM_DENORM_{})", flushesDenormals ? "RTZ" : "ALLOW");
  return "extern \"C\" _GENX_MAIN_" + (computesReals ? control : "");
}

}  // namespace

FunctionPrinter::FunctionPrinter(KernelContext& context, const ir::Function& function)
    : context_(context),
      kernel_(context.kernel),
      function_(function),
      names_(context.file.names),
      variables_(context.kernel, function) {
  // The edge function has no source of its own, and would only repeat the kernel's comments.
  if (function.role == ir::Role::Edge) return;
  for (const ir::Comment& comment : kernel_.simd.module.comments) {
    comments_.emplace(std::pair(comment.location.file, comment.location.line), &comment);
  }
}

PrintedFunction FunctionPrinter::print(std::string name) {
  names_.startFunction();
  result_.name = std::move(name);
  result_.comment = takeComments(function_.location);
  for (const auto& param : function_.body->params) result_.paramTypes.push_back(introduce(param.get(), {}).type);
  printStatements(*function_.body);
  printReturn(function_.body->yield());
  result_.body = rollStatements(result_.body, [&](unsigned depth) { return counterAt(depth); });
  result_.inputs.assign(inputs_.begin(), inputs_.end());
  context_.interface.sort(result_.inputs);
  result_.signature = signature();
  if (&function_ == &kernel_.simd.entry() && kernel_.slmBytes != 0) {
    prologue_.insert(0, fmt::format("  cm_slm_init({0});\n  uint {1} = cm_slm_alloc({0});\n", kernel_.slmBytes,
                                    context_.interface.slm()));
  }
  result_.body.insert(0, prologue_);
  result_.peakBytes = variables_.peakBytes();
  return std::move(result_);
}

// One result is returned. Several go to references, in which a scalar needs a vector around it.
std::string FunctionPrinter::signature() {
  const bool isKernel = &function_ == &kernel_.simd.entry();
  std::vector<std::string> params;
  for (const auto& param : function_.body->params) {
    const Declared& declared = declared_.at(variables_.variableOf(param.get()));
    params.push_back(spell(declared.type, param->type) + " " + declared.name);
  }
  for (const Input* input : isKernel ? context_.interface.all() : result_.inputs) {
    params.push_back(input->declaration(isKernel));
  }
  if (result_.usesSlm && !isKernel) params.push_back("uint " + context_.interface.slm());
  params.insert(params.end(), resultParams_.begin(), resultParams_.end());
  const bool returns = function_.resultTypes.size() == 1;
  return fmt::format("{} {} {}({})",
                     isKernel ? kernelSpecifiers(kernel_, context_.file.flushesDenormals) : "inline _GENX_",
                     returns ? spell(result_.resultTypes[0], function_.resultTypes[0]) : "void", result_.name,
                     fmt::join(params, ", "));
}

void FunctionPrinter::printReturn(const Instruction& yield) {
  for (const Value* value : yield.operands) {
    const Expression result = expression(value);
    const bool isMask = value->type.scalar == Scalar::Bool && yield.operands.size() > 1;
    const CType type = result_.resultTypes.emplace_back(isMask ? CType::UShort : storedType(result, value->type));
    if (yield.operands.size() == 1) {
      line("return " + converted(result, type) + ";");
      return;
    }
    const std::string name = names_.local(value->name.empty() ? "result" : value->name + "Out");
    const bool isScalar = value->type.isScalar();
    resultParams_.push_back(
        (isScalar ? fmt::format("vector_ref<{}, 1>", spell(type)) : spell(type, value->type, "_ref")) + " " + name);
    line(fmt::format("{}{} = {};", name, isScalar ? "[0]" : "", converted(result, type)));
  }
}

const std::string& FunctionPrinter::use(const Input& input) {
  inputs_.insert(&input);
  return input.param.name;
}

void FunctionPrinter::noteLine(ir::Location location) {
  if (location.line != 0) pendingLines_.emplace(location.file, location.line);
}

std::string FunctionPrinter::takeComments(ir::Location location) {
  std::string text;
  const auto [first, last] = comments_.equal_range({location.file, location.line});
  for (auto each = first; each != last; ++each) text += asComment(each->second->text);
  comments_.erase(first, last);
  return text;
}

void FunctionPrinter::line(const std::string& text) {
  for (const auto& [file, number] : std::exchange(pendingLines_, {})) result_.body += takeComments({file, number});
  for (const std::string& note : std::exchange(notes_, {})) result_.body += asComment(note);
  result_.body += std::string(2 * constantScopes_.size(), ' ') + text + "\n";
}

void FunctionPrinter::open(const std::string& text) {
  line(text + " {");
  constantScopes_.emplace_back();
  names_.enterBlock();
}

void FunctionPrinter::leaveBlock() {
  constantScopes_.pop_back();
  names_.leaveBlock();
}

void FunctionPrinter::close() {
  leaveBlock();
  line("}");
}

std::string FunctionPrinter::counterAt(unsigned depth) {
  while (counters_.size() <= depth) counters_.push_back(names_.counter());
  return counters_[depth];
}

CType FunctionPrinter::typeFor(const Value* value, std::optional<CType> natural) const {
  const Variable* variable = variables_.variableOf(value);
  if (const auto known = declared_.find(variable); known != declared_.end()) return known->second.type;
  const Scalar scalar = value->type.scalar;
  const int signedness = variable != nullptr ? variable->signedness : variables_.signednessOf(value);
  if (signedness != 0) return elementOf(value->type, signedness > 0);
  // Thread ids are unsigned in CM, but positions are not.
  const bool fits = natural && bitsOf(*natural) == ir::bitsOf(scalar) && value->type != ir::Type(Scalar::I32);
  return elementOf(value->type, fits ? !isUnsigned(*natural) : scalar != Scalar::I8);
}

const FunctionPrinter::Declared& FunctionPrinter::introduce(const Value* value, std::optional<CType> natural) {
  const CType type = typeFor(value, natural);
  return declared_[variables_.variableOf(value)] = {names_.scoped(suggestName(kernel_, variables_, value)), type};
}

const FunctionPrinter::Declared& FunctionPrinter::declare(const Value* value, std::optional<CType> natural) {
  if (isDeclared(value)) return declared_.at(variables_.variableOf(value));
  const Declared& declared = introduce(value, natural);
  line(fmt::format("{} {};", spell(declared.type, value->type), declared.name));
  return declared;
}

std::string FunctionPrinter::assignment(const Value* value, const Expression& source) {
  if (!isDeclared(value)) {
    const Declared& declared = introduce(value, source.type);
    const std::string type = spell(declared.type, value->type);
    if (!source.saturated.empty() && source.type == declared.type)
      return fmt::format("{} {}({}, SAT)", type, declared.name, source.saturated);
    return fmt::format("{} {} = {}", type, declared.name, converted(source, declared.type));
  }
  const Declared& declared = declared_.at(variables_.variableOf(value));
  const bool compounds = source.precedence >= Precedence::Shift || source.precedence == Precedence::Bitwise;
  const bool isSwapped = source.symbol == "+" && source.right == declared.name;
  if (compounds && !source.symbol.empty() && (source.left == declared.name || isSwapped)) {
    const std::string& right = isSwapped ? source.left : source.right;
    const bool steps = right == "1" && source.precedence == Precedence::Sum && value->type.isScalar();
    return steps ? source.symbol + source.symbol + declared.name
                 : fmt::format("{} {}= {}", declared.name, source.symbol, right);
  }
  return declared.name + " = " + converted(source, declared.type);
}

void FunctionPrinter::printStatement(const Instruction& instruction) {
  noteLine(instruction.location);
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
  if (instruction.op == Op::Shuffle && !regionOf(instruction, "")) return printShuffle(instruction);
  const Expression source = compute(instruction);
  if (instruction.op == Op::Precondition) {
    notes_.insert(instruction.as<ir::PreconditionAttrs>().meaning == ir::PreconditionAttrs::Meaning::NoEdge
                      ? "No work-item of this thread is idle or meets an edge."
                      : "The blocks are aligned, or lie inside their 2-D surfaces.");
  }
  assign(instruction.result(), source);
}

void FunctionPrinter::printSelect(const Instruction& select) {
  const Value* result = select.result();
  const Expression condition = expression(select.operands[0]);
  const Expression whenTrue = expression(select.operands[1]);
  const Expression whenFalse = expression(select.operands[2]);
  const Declared& target = declare(result, whenFalse.literal ? whenTrue.type : whenFalse.type);
  const auto text = [&](const Expression& source) { return converted(source, target.type); };
  const bool keepsTrue = whenTrue.text == target.name;
  const bool keepsFalse = whenFalse.text == target.name;
  if (keepsTrue || keepsFalse) {
    const Expression changes = keepsFalse ? condition : negation(condition);
    const std::string source = text(keepsFalse ? whenTrue : whenFalse);
    line(condition.isScalar ? fmt::format("if ({}) {} = {};", changes.text, target.name, source)
                            : fmt::format("{}.merge({}, {});", target.name, source, changes.text));
  } else if (condition.isScalar) {
    line(fmt::format("if ({0}) {{ {1} = {2}; }} else {{ {1} = {3}; }}", condition.text, target.name, text(whenTrue),
                     text(whenFalse)));
  } else {
    line(fmt::format("{}.merge({}, {}, {});", target.name, text(whenTrue), text(whenFalse), condition.text));
  }
}

Expression FunctionPrinter::call(const Instruction& instruction) {
  const PrintedFunction& callee = context_.printed.at(instruction.as<ir::CallAttrs>().callee);
  std::vector<std::string> arguments;
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    arguments.push_back(argument(instruction.operands[i], callee.paramTypes[i]));
  }
  for (const Input* input : callee.inputs) arguments.push_back(use(*input));
  if (callee.usesSlm) arguments.push_back(context_.interface.slm());
  result_.usesSlm |= callee.usesSlm;
  const bool returns = instruction.results.size() == 1;
  return {.text = fmt::format("{}({})", callee.name, fmt::join(arguments, ", ")),
          .type = returns ? callee.resultTypes[0] : CType::Int,
          .isScalar = returns && instruction.result()->type.isScalar()};
}

void FunctionPrinter::printCall(const Instruction& instruction) {
  Expression text = call(instruction);
  if (instruction.results.size() == 1 && variables_.isUsed(instruction.result()))
    return assign(instruction.result(), text);
  std::vector<std::pair<const Value*, Expression>> unpacked;
  for (size_t i = 0; instruction.results.size() > 1 && i < instruction.results.size(); ++i) {
    const Value* result = instruction.result(i);
    const CType type = context_.printed.at(instruction.as<ir::CallAttrs>().callee).resultTypes[i];
    const bool isScalar = result->type.isScalar();
    std::string name;
    if (!isScalar && variables_.variableOf(result) != nullptr && typeFor(result, type) == type) {
      name = declare(result, type).name;
    } else {
      name = names_.local("result");
      line(fmt::format("{} {};", isScalar ? fmt::format("vector<{}, 1>", spell(type)) : spell(type, result->type),
                       name));
      unpacked.push_back({result, {.text = isScalar ? name + "[0]" : name, .type = type, .isScalar = isScalar}});
    }
    text.text.pop_back();
    text.text += (text.text.ends_with('(') ? "" : ", ") + name + ")";
  }
  line(text.text + ";");
  for (const auto& [result, source] : unpacked) {
    if (variables_.variableOf(result) != nullptr) assign(result, source);
  }
}

}  // namespace cl2cm::cm
