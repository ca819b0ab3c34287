#include "tests/generator/expressions.h"

#include <algorithm>

#include "tests/generator/operations.h"

namespace cl2cm::generator {
namespace {

using Form = Operation::Form;
using Kind = Expr::Kind;

Type promote(Type type) { return type.bytes < 4 && type.lanes == 1 ? kInt : type; }

Type commonType(Type a, Type b) {
  if (a.isFloat() || b.isFloat()) return a.isFloat() ? a : b;
  if (a.bytes != b.bytes) return a.bytes > b.bytes ? a : b;
  return a.isSigned() ? b : a;
}

Expr both(Expr a, Expr b) { return {Kind::And, kInt, {std::move(a), std::move(b)}}; }
std::string_view anyComparison(Dice& dice) { return dice.pick({"<", "<", "<=", ">", ">=", "==", "!="}); }

}  // namespace

Expr constant(int64_t number, Type type) {
  return {Kind::Constant, type, {}, 0, static_cast<int64_t>(type.isFloat() ? floatBits(number) : type.wrap(number))};
}

Expr id(Id which, int dimension) { return {Kind::Id, kUlong, {}, static_cast<int>(which), dimension}; }

Expr convert(Type type, Expr value) {
  if (value.type == type) return value;
  if (value.type.lanes > 1 && value.type.lanes != type.lanes) {
    return convert(type, {Kind::Component, value.type.withLanes(1), {value}, 0, value.type.lanes - 1});
  }
  if (value.type.lanes != type.lanes)
    return {Kind::Build, type, std::vector(type.lanes, convert(type.withLanes(1), value))};
  return {Kind::Convert, type, {value}, 0, value.type.isFloat()};
}

Expr apply(std::string_view operation, std::vector<Expr> operands) {
  Type type = promote(operands[0].type);
  for (const Expr& operand : operands) type = commonType(type, promote(operand.type));
  for (Expr& operand : operands) operand = convert(type, operand);
  const int index = findOperation(operation);
  return {Kind::Operation, operations()[index].form == Form::Comparison ? kInt : type, std::move(operands), index};
}

Expr Expressions::load(int view) const { return {Kind::Load, program_.views[view].type, {}, view}; }
Expr Expressions::load(int view, Expr index) const {
  return {Kind::Load, program_.views[view].type, {std::move(index)}, view};
}

Expr Expressions::place(int view, int depth) {
  const unsigned count = program_.views[view].count;
  if (!count) return load(view);
  if (!scope_.counters.empty() && dice_.chance(35)) return load(view, load(dice_.pick(scope_.counters)));
  if (depth <= 0 || dice_.chance(35)) return load(view, constant(dice_.between(0, count - 1)));
  return load(view, apply("%", {any(kUint, depth - 1), constant(count)}));
}

Expr Expressions::localIndex() const {
  return convert(kInt, apply("+", {apply("*", {id(Id::Local, 1), id(Id::LocalSize, 0)}), id(Id::Local, 0)}));
}

Expr Expressions::element(const Plane& plane, Expr pixel) {
  if (plane.channels == 1) return load(plane.view, std::move(pixel));
  const Expr channel = constant(dice_.between(0, plane.channels - 1));
  return load(plane.view, apply("+", {apply("*", {std::move(pixel), constant(plane.channels)}), channel}));
}

Expr Expressions::ownElement(const Plane& plane, unsigned layout) {
  const Expr width = load(storage_.width);
  Expr x = load(storage_.x);
  Expr y = load(storage_.y);
  if (layout % 8 == 1) return element(plane, apply("+", {apply("*", {x, load(storage_.height)}), y}));
  if (layout % 8 == 2) x = apply("-", {apply("-", {width, constant(1)}), x});
  if (layout % 8 == 3) y = apply("-", {apply("-", {load(storage_.height), y}), constant(1)});
  return element(plane, apply("+", {apply("*", {y, width}), x}));
}

Expr Expressions::smallOffset() {
  if (!scope_.counters.empty() && dice_.chance(50)) return load(dice_.pick(scope_.counters));
  return dice_.chance(8) ? uniform(0) : constant(dice_.between(-2, 2));
}

Expr Expressions::neighbour(const Plane& plane) {
  const int edge = dice_.between(0, 3);
  std::vector<Expr> position, guards;
  for (const auto& [coordinate, extent] : {std::pair{storage_.x, storage_.width}, {storage_.y, storage_.height}}) {
    Expr at = load(coordinate);
    switch (dice_.between(0, 15)) {
      case 0: at = apply("*", {at, constant(dice_.pick({2, 2, 3, -1}))}); break;
      case 1: at = apply(dice_.pick({"/", "%"}), {at, constant(dice_.pick({2, 2, 3, 4}))}); break;
      case 2: at = apply(dice_.pick({">>", "&", "^", "|"}), {at, constant(1)}); break;
      case 3: at = apply("-", {load(extent), at}); break;
      case 4:
        at = convert(dice_.integerType(), apply("+", {at, constant(dice_.pick({120, 250, 32760, 65530}))}));
        break;
      case 5: at = constant(0); break;
    }
    if (dice_.chance(70)) at = apply("+", {at, smallOffset()});
    const Expr last = apply("-", {load(extent), constant(1)});
    if (edge == 0) at = apply("clamp", {convert(kInt, at), constant(0), last});
    if (edge == 1) at = apply("min", {apply("max", {at, constant(0)}), last});
    guards.push_back(dice_.chance(25) ? apply("<", {convert(kUlong, at), load(extent)})
                                      : both(apply(">=", {at, constant(0)}), apply("<", {at, load(extent)})));
    position.push_back(at);
  }
  const bool transposed = dice_.chance(12);
  const Expr pitch = load(transposed ? storage_.height : storage_.width);
  Expr value = element(plane, apply("+", {apply("*", {position[!transposed], pitch}), position[transposed]}));
  if (edge < 2 || dice_.chance(20)) return value;
  return {Kind::Conditional, value.type, {both(guards[0], guards[1]), value, literal(value.type)}};
}

Expr Expressions::literal(Type type) {
  if (type.isFloat())
    return {
        Kind::Constant, type, {}, 0, static_cast<int64_t>(floatBits(static_cast<float>(dice_.between(-20, 20)) / 4))};
  if (dice_.chance(70)) return constant(dice_.between(-2, 9), type);
  const Wide near =
      dice_.pick<Wide>({type.lowest(), type.highest(), Wide{1} << dice_.between(3, type.bits() - 1), dice_.next()});
  return constant(static_cast<int64_t>(near + dice_.between(-1, 1)), type);
}

Expr Expressions::genericLoad(int depth) {
  Expr own = place(dice_.pick(scope_.variables), depth);
  std::vector<int> views = scope_.readable;
  for (const Plane& plane : scope_.inputs) views.push_back(plane.view);
  std::erase_if(views, [&](int view) { return program_.views[view].type != own.type; });
  if (views.empty()) return own;
  return {Kind::Conditional, own.type, {condition(depth), own, place(dice_.pick(views), depth)}, 0, 1};
}

Expr Expressions::leaf(Type type, int depth) {
  if (program_.isVersion2 && depth > 0 && dice_.chance(25)) return convert(type, genericLoad(depth - 1));
  const int choice = dice_.between(0, 99);
  const bool inKernel = scope_.function == 0;
  if (choice < 15) return literal(type);
  if (choice < 23 && inKernel) return convert(type, uniform(0));
  if (choice < 36) return convert(type, place(dice_.pick(scope_.readable), depth));
  if (choice < 42 && !scope_.counters.empty()) return convert(type, load(dice_.pick(scope_.counters)));
  if (choice < 75) return convert(type, place(dice_.pick(scope_.variables), depth));
  if (choice < 81 || !inKernel) return convert(type, place(dice_.pick(scope_.inputs).view, depth));
  if (choice < 89) return convert(type, ownElement(dice_.pick(scope_.inputs), dice_.next()));
  if (choice < 92 && depth > 0) {
    Expr picked = place(storage_.twins[0], depth);
    picked.kind = Kind::PickedLoad;
    picked.number = storage_.twins[1];
    picked.operands.push_back(condition(depth - 1));
    return convert(type, picked);
  }
  return convert(type, neighbour(dice_.pick(scope_.inputs)));
}

Expr Expressions::operation(Type type, int depth) {
  const bool builtin = dice_.chance(25);
  const int known = program_.hasDoubles ? static_cast<int>(operations().size())
                                        : findOperation(program_.isVersion2 ? "double +" : "half +");
  int index = 0;
  for (bool fits = false; !fits;) {
    index = dice_.between(0, known - 1);
    const Form form = operations()[index].form;
    fits = type.isFloat() ? form >= Form::Floating : builtin ? form == Form::Builtin : form <= Form::Total;
  }
  const Operation& chosen = operations()[index];
  const Type operandType = builtin ? type : promote(type);
  Expr node{Kind::Operation, operandType, {}, index};
  for (unsigned i = 0; i < chosen.arity; ++i) {
    // Operands of a narrow result are narrow themselves, as in code that works on bytes.
    node.operands.push_back(i > 0 && dice_.chance(35) ? literal(operandType)
                                                      : convert(operandType, any(type, depth - 1)));
  }
  return convert(type, node);
}

Expr Expressions::call(int depth) {
  const int index = dice_.between(scope_.function + 1, program_.functions.size() - 1);
  const Function& function = program_.functions[index];
  Expr node{Kind::Call, function.result, {}, index};
  for (int region : function.parameters) {
    node.operands.push_back(any(std::ranges::find(program_.views, region, &View::region)->type, depth - 1));
  }
  return node;
}

Expr Expressions::any(Type type, int depth) {
  if (depth <= 0 || dice_.chance(20)) return leaf(type, depth);
  if (program_.isVersion2 && dice_.chance(10)) return convert(type, operation(kFloat.withLanes(type.lanes), depth));
  const int choice = dice_.between(0, 99);
  if (choice < 10) return {Kind::Conditional, type, {condition(depth - 1), any(type, depth - 1), any(type, depth - 1)}};
  if (choice < 14) return convert(type, condition(depth - 1));
  if (choice < 28) {
    const Type from = dice_.anyType();
    Expr value = convert(type, any(type.lanes > 1 ? from.withLanes(type.lanes) : from, depth - 1));
    if (value.kind == Kind::Convert && !type.isFloat() && dice_.chance(40)) value.number = 1;
    return value;
  }
  if (choice < 35 && scope_.function + 1 < std::ssize(program_.functions)) return convert(type, call(depth));
  if (choice < 45 && type.lanes > 1) {
    Expr node{Kind::Build, type};
    for (unsigned i = 0; i < type.lanes; ++i) node.operands.push_back(any(type.withLanes(1), depth - 2));
    return node;
  }
  return operation(type, depth);
}

Expr Expressions::coordinateTest() {
  const bool horizontal = dice_.chance(65);
  Expr at = load(horizontal ? storage_.x : storage_.y);
  if (dice_.chance(40)) at = apply(dice_.pick({"+", "+", "-", "*", "&"}), {at, smallOffset()});
  const Expr bound =
      dice_.chance(50)
          ? constant(dice_.pick({0, 1, 2, 7, 16, 33}))
          : apply("-", {load(horizontal ? storage_.width : storage_.height), constant(dice_.between(0, 3))});
  return apply(anyComparison(dice_), {at, bound});
}

Expr Expressions::condition(int depth) {
  const int choice = dice_.between(0, 99);
  if (choice < 20 && depth > 0)
    return {dice_.pick({Kind::And, Kind::Or}), kInt, {condition(depth - 1), condition(depth - 1)}};
  if (choice < 40 && scope_.function == 0) return coordinateTest();
  if (choice < 48 && scope_.function == 0) return apply(anyComparison(dice_), {uniform(1), uniform(0)});
  if (choice < 70) return apply("&", {any(kInt, depth), constant(dice_.pick({1, 1, 2, 3, 4}))});
  const Type type = dice_.anyType().withLanes(1);
  return apply(anyComparison(dice_), {any(type, depth), any(type, 0)});
}

Expr Expressions::uniform(int depth) {
  if (depth > 0 && dice_.chance(60))
    return apply(dice_.pick({"+", "-", "*", "^", "min"}), {uniform(depth - 1), uniform(0)});
  const int choice = dice_.between(0, 99);
  const bool grouped = program_.localSize[0];
  if (choice < 15) return constant(dice_.between(0, 4));
  if (choice < 25) return convert(kInt, id(dice_.pick({Id::GlobalSize, Id::GlobalOffset}), dice_.between(0, 1)));
  if (choice < 45 && grouped)
    return convert(kInt, id(dice_.pick({Id::Group, Id::Group, Id::LocalSize, Id::GroupCount}), dice_.between(0, 1)));
  if (choice < 55) return convert(kInt, apply("/", {load(storage_.x), load(storage_.width)}));
  return convert(kInt, place(dice_.pick(scope_.uniform), 0));
}

}  // namespace cl2cm::generator
