// Branches, loops and the copies that their jumps make.
#include <algorithm>

#include "translator/cm/printing/function_printer.h"
#include "translator/cm/printing/suggest_names.h"

namespace cl2cm::cm {

using ir::Instruction;
using ir::Op;
using ir::Value;
using Kind = Statement::Kind;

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
      const Expression source = argument(next->from, type);
      const Expression name =
          word(names_.local(suggestNames(kernel_, variables_, next->to)[0] + "Next"), type, next->to->type.isScalar());
      evaluate(assignmentOf(name, source), spell(type, next->to->type));
      deferred.emplace_back(next->to, name);
    }
    copies.erase(next);
  }
  for (const auto& [target, source] : deferred) assign(target, source);
}

void FunctionPrinter::declareAround(const Instruction& statement) {
  for (const Variable* variable : variables_.declaredAt(statement)) declare(variable->members[0]);
}

// Whether the first arm of a branch is the bulk of what is left to do, so that the other may return.
bool FunctionPrinter::endsFunction(const Instruction& branch) const {
  constexpr int kFewestStatements = 2;
  if (branch.parent != outermost_ || !function_.resultTypes.empty() ||
      branch.parent->instructions.end()[-2].get() != &branch)
    return false;
  const auto isStatement = [&](const auto& each) { return each->op != Op::Yield && variables_.isStatement(*each); };
  return branch.isInteriorTest() ||
         (branch.blocks[1]->instructions.size() == 1 &&
          std::ranges::count_if(branch.blocks[0]->instructions, isStatement) >= kFewestStatements);
}

void FunctionPrinter::printIf(const Instruction& branch) {
  declareAround(branch);
  const auto printArm = [&](size_t arm) {
    printStatements(*branch.blocks[arm]);
    printCopies(copiesOf(branch.resultValues(), branch.blocks[arm]->yield().operands));
  };
  Statement choice = begin(Kind::If, {expression(branch.operands[0])});
  const bool leavesEarly = endsFunction(branch);
  if (!leavesEarly) choice.body = nested([&] { printArm(0); });
  choice.otherwise = nested([&] { printArm(1); });
  if (leavesEarly) choice.otherwise.push_back({Kind::Jump, "return"});
  if (choice.body.empty()) {
    std::swap(choice.body, choice.otherwise);
    choice.head[0] = negation(choice.head[0]);
  }
  add(std::move(choice));
  if (!leavesEarly) return;
  outermost_ = branch.blocks[0].get();
  printArm(0);
}

void FunctionPrinter::printBreak(const Instruction& exit) {
  Statement test = begin(Kind::If, {expression(exit.operands[0])});
  test.body = nested([&] {
    printCopies(copiesOf(exit.parent->owner->resultValues(), std::span(exit.operands).subspan(1)));
    add(begin(Kind::Jump, {}, "break"));
  });
  add(std::move(test));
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
             (operand->def != nullptr ? operand->def->parent : operand->block) != &body;
    };
    if (next->hasTrait(ir::kElementwise) && std::ranges::all_of(next->def->operands, isOuter)) return param.get();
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
  const Value* start = counter != nullptr ? loop.operands[counter->position] : nullptr;
  const auto changesStart = [&](const Copy& copy) { return variables_.reads(start, variables_.variableOf(copy.to)); };
  const bool declaresCounter = counter != nullptr && variables_.variableOf(counter)->members.size() == 1 &&
                               std::ranges::none_of(initial, changesStart);
  if (declaresCounter) std::erase_if(initial, isCounter);
  printCopies(initial);
  for (const Variable* variable : variables_.declaredAt(loop)) {
    if (!declaresCounter || variable != variables_.variableOf(counter)) declare(variable->members[0]);
  }

  Statement statement = declaresCounter ? assignment(counter, expression(start)) : begin(Kind::Loop, {});
  statement.kind = Kind::Loop;
  if (counter != nullptr && !declaresCounter) statement.head.push_back(word(""));
  if (head != nullptr) statement.head.push_back(negation(expression(head->operands[0])));
  if (counter != nullptr)
    statement.head.push_back(assignmentOf(declare(counter), expression(body.yield().operands[counter->position])));
  std::vector<Copy> backEdge = copiesOf(body.paramValues(), body.yield().operands);
  std::erase_if(backEdge, isCounter);
  statement.body = nested([&] {
    printStatements(body, head);
    printCopies(backEdge);
  });
  if (declaresCounter) names_.release(declare(counter).spelling);
  add(std::move(statement));
}

}  // namespace cl2cm::cm
