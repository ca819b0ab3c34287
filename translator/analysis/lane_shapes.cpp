#include "translator/analysis/lane_shapes.h"

namespace cl2cm::analysis {

using namespace ir;

LaneShapes::LaneShapes(const Function& function, GangShape gang, std::span<const Shape> paramShapes) : gang_(gang) {
  for (size_t i = 0; i < paramShapes.size(); ++i) widen(function.body->param(i), paramShapes[i]);
  do {
    changed_ = false;
    visit(*function.body, kUniform);
  } while (changed_);
}

Shape LaneShapes::of(const Value* value) const {
  const auto found = shapes_.find(value);
  return found == shapes_.end() ? kUniform : found->second;
}

Shape LaneShapes::ofAccess(const Instruction& access) const {
  if (access.op == Op::Atomic || access.op == Op::StorePacked) return gang_.axes();
  Shape shape = kUniform;
  for (const Value* operand : access.operands) shape |= of(operand);
  // One access serves all the active lanes if they agree. Otherwise it needs their mask.
  return shape == kUniform ? kUniform : shape | controlOf(*access.parent);
}

void LaneShapes::widen(const Value* value, Shape shape) {
  if (shape == kUniform) return;
  Shape& known = shapes_[value];
  // Only what flows backwards calls for another round.
  if ((value->def == nullptr || value->isOp(Op::Variable)) && (known | shape) != known) changed_ = true;
  known |= shape;
}

Shape LaneShapes::ofOperation(const Instruction& instruction) const {
  if (instruction.isAccess()) return ofAccess(instruction);
  if (instruction.op == Op::Query && instruction.as<QueryAttrs>().what == Query::Lane) {
    return gang_.axes() & (instruction.as<QueryAttrs>().dimension == 0 ? kAlongRow : kAcrossRows);
  }
  if (instruction.op == Op::Vote || instruction.op == Op::Count) return kUniform;
  if (instruction.op == Op::Permute) {
    return of(instruction.operands[0]) == kUniform ? kUniform : of(instruction.operands[1]);
  }
  Shape shape = kUniform;
  for (const Value* operand : instruction.operands) shape |= of(operand);
  return shape;
}

void LaneShapes::noteVariableUses(const Instruction& instruction) {
  for (size_t i = 0; i < instruction.operands.size(); ++i) {
    const Value* variable = instruction.operands[i];
    if (!variable->isOp(Op::Variable) || variable->def->as<VariableAttrs>().laidOut) continue;
    if (i == kBaseOperand && instruction.op == Op::Load) continue;
    bool isShared = i == kBaseOperand && instruction.op == Op::Store && ofAccess(instruction) == kUniform;
    for (const Block* block = instruction.parent; isShared && block != variable->def->parent;
         block = block->owner->parent) {
      isShared = (block->owner->op == Op::If ? of(block->owner->operands[0]) : exitsOf(*block->owner)) == kUniform;
    }
    if (!isShared) widen(variable, gang_.axes());
  }
}

Shape LaneShapes::exitsOf(const Instruction& loop) const {
  Shape shape = kUniform;
  for (const auto& exit : loop.blocks[0]->instructions) {
    if (exit->op == Op::BreakIf) shape |= of(exit->operands[0]);
  }
  return shape;
}

void LaneShapes::visit(const Block& block, Shape control) {
  control_[&block] = control;
  for (const auto& instruction : block.instructions) {
    noteVariableUses(*instruction);
    if (instruction->op == Op::Loop) {
      visitLoop(*instruction, control);
    } else if (instruction->op == Op::If) {
      const Shape condition = of(instruction->operands[0]);
      for (const auto& arm : instruction->blocks) {
        visit(*arm, instruction->as<IfAttrs>().wakesLanes ? kUniform : control | condition);
        for (const auto& result : instruction->results) {
          widen(result.get(), condition | of(arm->yield().operands[result->position]));
        }
      }
    } else if (!instruction->results.empty()) {
      const Shape shape = ofOperation(*instruction);
      for (const auto& result : instruction->results) widen(result.get(), shape);
    }
  }
}

void LaneShapes::visitLoop(const Instruction& loop, Shape control) {
  const Block& body = *loop.blocks[0];

  for (const auto& param : body.params) widen(param.get(), of(loop.operands[param->position]));
  const Shape assumedExits = exitsOf(loop);
  visit(body, control | assumedExits);
  const Shape exits = exitsOf(loop);
  if (exits != assumedExits) changed_ = true;
  for (const auto& param : body.params) widen(param.get(), of(body.yield().operands[param->position]));
  for (const auto& exit : body.instructions) {
    if (exit->op != Op::BreakIf) continue;
    for (const auto& result : loop.results) widen(result.get(), exits | of(exit->operands[result->position + 1]));
  }
}

}  // namespace cl2cm::analysis
