// Branches, loops and the copies that their jumps make.
#include <fmt/format.h>

#include <algorithm>

#include "translator/cm/function_printer.h"
#include "translator/cm/suggest_name.h"

namespace cl2cm::cm {

using ir::Instruction;
using ir::Op;
using ir::Value;

void FunctionPrinter::printStatements(const ir::Block& block, const Instruction* skipped) {
  for (const auto& instruction : block.instructions) {
    if (instruction.get() != skipped && variables_.isStatement(*instruction)) printStatement(*instruction);
  }
}

std::vector<FunctionPrinter::Copy> FunctionPrinter::copiesOf(const ir::Values& to, std::span<Value* const> from) const {
  std::vector<Copy> copies;
  for (size_t i = 0; i < to.size(); ++i) {
    const Variable* variable = variables_.variableOf(to[i]);
    if (variable != nullptr && variable != variables_.variableOf(from[i])) copies.push_back({to[i], from[i]});
  }
  return copies;
}

// The copies take place at once, so each waits until no other one reads its target.
void FunctionPrinter::printCopies(std::vector<Copy> copies) {
  std::vector<std::pair<const Value*, Expression>> deferred;
  while (!copies.empty()) {
    auto next = std::ranges::find_if(copies, [&](const Copy& copy) {
      return std::ranges::none_of(copies, [&](const Copy& other) {
        return &other != &copy && variables_.reads(other.from, variables_.variableOf(copy.to));
      });
    });
    if (next != copies.end()) {
      assign(next->to, expression(next->from));
    } else {
      next = copies.begin();
      const CType type = typeFor(next->to);
      const std::string source = argument(next->from, type);
      const std::string name = names_.local(suggestName(kernel_, variables_, next->to) + "Next");
      line(fmt::format("{} {} = {};", spell(type, next->to->type), name, source));
      deferred.push_back({next->to, {.text = name, .type = type, .isScalar = next->to->type.isScalar()}});
    }
    copies.erase(next);
  }
  for (const auto& [target, source] : deferred) assign(target, source);
}

void FunctionPrinter::declareAround(const Instruction& statement) {
  for (const Variable* variable : variables_.declaredAt(statement)) declare(variable->members[0]);
}

bool FunctionPrinter::isEmpty(const ir::Block& arm) const {
  return copiesOf(arm.owner->resultValues(), arm.yield().operands).empty() &&
         std::ranges::count_if(arm.instructions, [&](const auto& each) { return variables_.isStatement(*each); }) == 1;
}

void FunctionPrinter::printIf(const Instruction& branch) {
  declareAround(branch);
  const auto printArm = [&](const ir::Block& arm) {
    printStatements(arm);
    printCopies(copiesOf(branch.resultValues(), arm.yield().operands));
  };
  const ir::Block& whenTrue = *branch.blocks[0];
  const ir::Block& whenFalse = *branch.blocks[1];
  const Expression condition = expression(branch.operands[0]);
  const Instruction& last = *branch.parent->instructions.end()[-2];
  if (branch.isInteriorTest() && branch.parent->owner == nullptr && &last == &branch && branch.results.empty()) {
    open("if (" + negation(condition).text + ")");
    printArm(whenFalse);
    line("return;");
    close();
    return printArm(whenTrue);
  }
  const bool inverted = isEmpty(whenTrue);
  open("if (" + (inverted ? negation(condition) : condition).text + ")");
  printArm(inverted ? whenFalse : whenTrue);
  if (!inverted && !isEmpty(whenFalse)) {
    leaveBlock();
    open("} else");
    printArm(whenFalse);
  }
  close();
}

void FunctionPrinter::printBreak(const Instruction& exit) {
  const std::vector<Copy> copies = copiesOf(exit.parent->owner->resultValues(), std::span(exit.operands).subspan(1));
  const std::string test = "if (" + expression(exit.operands[0]).text + ")";
  if (copies.empty()) return line(test + " break;");
  open(test);
  printCopies(copies);
  line("break;");
  close();
}

// A parameter that the exit tests, and whose step can come after the other copies of the back edge.
const Value* FunctionPrinter::findCounter(const Instruction& loop, const Instruction& exit) const {
  const ir::Block& body = *loop.blocks[0];
  for (const auto& param : body.params) {
    const Value* next = body.yield().operands[param->position];
    if (!param->type.isScalar() || next->def == nullptr || variables_.variableOf(next) != nullptr) continue;
    if (!variables_.reads(exit.operands[0], variables_.variableOf(param.get()))) continue;
    const auto isOuter = [&](const Value* operand) {
      return operand->isConstant() || operand == param.get() ||
             (operand->def != nullptr && operand->def->parent != &body) ||
             (operand->block != nullptr && operand->block != &body);
    };
    if (ir::hasTrait(next->def->op, ir::kElementwise) && std::ranges::all_of(next->def->operands, isOuter)) {
      return param.get();
    }
  }
  return nullptr;
}

void FunctionPrinter::printLoop(const Instruction& loop) {
  const ir::Block& body = *loop.blocks[0];
  const auto first =
      std::ranges::find_if(body.instructions, [&](const auto& each) { return variables_.isStatement(*each); });
  const Instruction* head = (*first)->op == Op::BreakIf ? first->get() : nullptr;
  if (head != nullptr && !copiesOf(loop.resultValues(), std::span(head->operands).subspan(1)).empty()) head = nullptr;
  const Value* counter = head != nullptr ? findCounter(loop, *head) : nullptr;
  const auto isCounter = [&](const Copy& copy) { return copy.to == counter; };

  std::vector<Copy> initial = copiesOf(body.paramValues(), loop.operands);
  std::string start;
  if (counter != nullptr && variables_.variableOf(counter)->members.size() == 1) {
    const Value* from = loop.operands[counter->position];
    const bool isStable = std::ranges::none_of(
        initial, [&](const Copy& copy) { return variables_.reads(from, variables_.variableOf(copy.to)); });
    if (isStable) {
      std::erase_if(initial, isCounter);
      start = assignment(counter, expression(from));
    }
  }
  printCopies(initial);
  declareAround(loop);

  std::vector<Copy> backEdge = copiesOf(body.paramValues(), body.yield().operands);
  std::erase_if(backEdge, isCounter);
  const std::string condition = head != nullptr ? negation(expression(head->operands[0])).text : "";
  if (counter != nullptr) {
    const std::string step = assignment(counter, expression(body.yield().operands[counter->position]));
    open(fmt::format("for ({}; {}; {})", start, condition, step));
  } else {
    open(head != nullptr ? "while (" + condition + ")" : "for (;;)");
  }
  printStatements(body, head);
  printCopies(backEdge);
  close();
}

}  // namespace cl2cm::cm
