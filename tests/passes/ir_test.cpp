// The IR's text form and validator, and single passes on IR that is written out.
#include <gtest/gtest.h>

#include <random>

#include "translator/analysis/lane_patterns.h"
#include "translator/ir/constant_folding.h"
#include "translator/ir/text.h"
#include "translator/ir/validator.h"
#include "translator/passes/passes.h"
#include "translator/passes/simplifier.h"

namespace cl2cm {
namespace {

using namespace ir;

TEST(IrText, SurvivesARoundTrip) {
  const std::string text = R"(file "a\22b\0a.cl"
comment 0 3 1 "why"
data "table" "table" 2 2 1 1 1 "\00\ff"
func "f" "f" internal f32x2x2 at 0 1 1 (%0 "n": i32) {
  %1: f32x2x2 = loop i32 0 nounroll (%2: i32) {
    %3: bool = sle %0, %2 at 0 2 5
    breakif %3, f32x2x2 [ 0.1 -0 #7fc00001 1e-45 ]
    %4: i32 = add %2, i32 -1 nsw
    yield %4
  }
  %5: f32x2x2 = shuffle %1 [ 3 -1 1 0 ]
  yield %5
}
)";
  EXPECT_EQ(print(parse(text)), text);
}

TEST(IrText, RefusesInvalidModules) {
  const std::pair<const char*, const char*> cases[] = {
      {"func \"f\" {\n}", "end in a yield"},
      {"func \"f\" {\n%0: i32 = add %9, i32 1\nyield\n}", "line 2: undefined value"},
      {"func \"f\" {\n%0: i32 = add i32 1, i64 1\nyield\n}", "differ in type"},
      {"func \"f\" {\n%0: f32 = add f32 1, f32 1\nyield\n}", "wrong operand type"},
      {"func \"f\" {\n%0: i64 = trunc i32 1\nyield\n}", "no such conversion"},
      {"func \"f\" {\nbreakif bool 1\nyield\n}", "not directly in a loop"},
      {"func \"f\" i32 {\nif bool 1 {\n%0: i32 = arg\nyield\n} {\nyield\n}\nyield %0\n}", "out of scope"},
      {"func \"f\" {\n%0: i32x1x2 = shuffle i32 1 [ 0 1 ]\nyield\n}", "wrong pattern"},
      {"func \"f\" {\n%0: i8x1x4 = loadblock i64 0, i32 0, boolx1x2 1, i32 0\nyield\n}", "wrong mask"},
      {"func \"f", "unterminated string"},
  };
  for (const auto& [text, message] : cases) {
    try {
      parse(text);
      ADD_FAILURE() << "accepted: " << text;
    } catch (const std::runtime_error& error) {
      EXPECT_NE(std::string(error.what()).find(message), std::string::npos) << error.what();
    }
  }
}

template <typename Pass>
std::string after(const std::string& text, const Pass& pass) {
  Module module = parse(text);
  const KernelSignature signature;
  const Specialization specialization;
  const passes::Target target;
  Function& function = *module.functions[0];
  pass(passes::Context{module, signature, specialization, target}, function);
  passes::simplify(module, function);
  validate(function);
  return print(function);
}

TEST(Passes, PromotionJoinsTheBytesOfAUnion) {
  const std::string before = R"(func "f" i16 (%0: i8, %1: i8) {
  %2: i64 = variable index 2 offset 2
  store %2, i64 0, bool 1, %0
  store %2, i64 1, bool 1, %1
  %3: i16 = load %2, i64 0, bool 1
  yield %3
})";
  EXPECT_EQ(after(before, [](const auto& context, auto& f) { passes::promoteVariables(context.module, f); }),
            R"(func "f" i16 (%0: i8, %1: i8) {
  %2: i16 = zext %0
  %3: i16 = zext %1
  %4: i16 = shl %3, i16 8
  %5: i16 = or %2, %4
  yield %5
}
)");
}

TEST(Passes, PromotionLeavesAnEscapingVariable) {
  const std::string text = R"(func "f" i32 {
  %0: i64 = variable index 4 offset 4
  store %0, i64 0, bool 1, i32 1
  call %0 "g"
  %1: i32 = load %0, i64 0, bool 1
  yield %1
}
)";
  EXPECT_EQ(after(text, [](const auto& context, auto& f) { passes::promoteVariables(context.module, f); }), text);
}

TEST(Passes, AWalkingPointerBecomesAnOffset) {
  const std::string before = R"(func "f" {
  %0: i64 = buffer
  loop %0 (%1: i64) {
    %2: i8 = load %1, i64 0, bool 1 global
    %3: bool = eq %2, i8 0
    breakif %3
    store %1, i64 0, bool 1, i8 7 global
    %4: i64 = ptradd %1, i64 1
    yield %4
  }
  yield
})";
  const auto split = [](const auto& context, auto& f) {
    passes::splitAddresses(context, f);
    passes::simplify(context.module, f);
  };
  EXPECT_EQ(after(before, split), R"(func "f" {
  %0: i64 = buffer
  loop i32 0 (%1: i32) {
    %2: i8 = load %0, %1, bool 1 global
    %3: bool = eq %2, i8 0
    breakif %3
    store %0, %1, bool 1, i8 7 global
    %4: i32 = add %1, i32 1
    yield %4
  }
  yield
}
)");
}

TEST(LaneShapes, ACounterIsUniformInsideADivergentLoopOnly) {
  const Module module = parse(R"(func "f" i32 {
  %0: i32 = query index 5
  %1: i32 = loop i32 0 (%2: i32) {
    %3: bool = sle %0, %2
    breakif %3, %2
    %4: i32 = add %2, i32 1
    yield %4
  }
  yield %1
})");
  const Instruction& loop = *module.functions[0]->body->instructions[1];
  const analysis::LaneShapes shapes(*module.functions[0], {8, 2});
  EXPECT_EQ(shapes.of(loop.blocks[0]->param(0)), analysis::kUniform);
  EXPECT_EQ(shapes.of(loop.result()), analysis::kAlongRow);
  EXPECT_EQ(shapes.controlOf(*loop.blocks[0]), analysis::kAlongRow);
}

uint64_t evaluate(const Value* value, const std::vector<uint64_t>& inputs) {
  if (value->isConstant()) return value->bits[0];
  if (value->def == nullptr) return inputs[value->position] & maskOf(value->type.scalar);
  std::vector<uint64_t> operands;
  for (const Value* operand : value->def->operands) operands.push_back(evaluate(operand, inputs));
  return foldElement(value->def->op, value->type.scalar, value->def->operands.back()->type.scalar, operands);
}

// Builds the same random expression with any builder. It avoids what the IR leaves unspecified.
class RandomExpression {
 public:
  RandomExpression(Builder& builder, unsigned seed) : b_(builder), random_(seed) {
    for (const Scalar type : kTypes) b_.block().addParam(type);
  }

  Value* build(Scalar type, int depth) {
    const unsigned choice = random_() % 10;
    if (depth == 0) return choice < 4 ? b_.integer(type, interesting()) : resized(b_.block().param(choice % 4), type);
    if (choice < 2) return resized(build(kTypes[random_() % 4], depth - 1), type);
    Value* left = build(type, depth - 1);
    Value* right = random_() % 3 == 0 ? build(type, 0) : build(type, depth - 1);
    if (choice == 2) return resized(b_.binary(between(Op::Eq, Op::ULe), left, right), type);
    if (choice == 3) return b_.select(b_.binary(between(Op::Eq, Op::ULe), left, right), right, left);
    const Op op = between(Op::Add, Op::Popcount);
    if (op >= Op::Abs) return b_.unary(op, left);
    if (op >= Op::Shl && op <= Op::AShr) right = b_.binary(Op::And, right, bitsOf(type) - 1);
    if (op >= Op::SDiv && op <= Op::URem) right = b_.binary(Op::SMax, right, 1);
    return b_.binary(op, left, right);
  }

  int64_t interesting() {
    const int64_t power =
        static_cast<int64_t>(uint64_t{1} << std::array{0, 1, 3, 7, 8, 15, 16, 31, 32, 63}[random_() % 10]);
    const auto near = static_cast<uint64_t>(power) + random_() % 3 - 1;
    return static_cast<int64_t>(random_() % 4 == 0 ? -near : near);
  }

  static constexpr Scalar kTypes[] = {Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64};

 private:
  Value* resized(Value* value, Scalar type) { return b_.resize(value, type, random_() % 2 == 0); }
  Op between(Op first, Op last) {
    return static_cast<Op>(static_cast<unsigned>(first) +
                           random_() % (static_cast<unsigned>(last) - static_cast<unsigned>(first) + 1));
  }

  Builder& b_;
  std::mt19937 random_;
};

TEST(Simplifier, KeepsTheValueOfRandomExpressionsWithinTheirRanges) {
  const Module module;
  for (unsigned seed = 0; seed < 20000; ++seed) {
    const Scalar type = RandomExpression::kTypes[seed % 4];
    Function plain;
    Builder plainBuilder(plain);
    RandomExpression expression(plainBuilder, seed);
    const Value* expected = expression.build(type, 4);
    Function simple;
    passes::Simplifier simplifier(module, simple);
    simple.resultTypes = {type};
    simplifier.yield({RandomExpression(simplifier, seed).build(type, 4)});
    const analysis::Range range = simplifier.range(simple.body->yield().operands[0]);
    passes::narrowIntegers(module, simple);
    validate(simple);

    for (int trial = 0; trial < 8; ++trial) {
      std::vector<uint64_t> inputs(4);
      for (uint64_t& input : inputs) input = expression.interesting();
      const int64_t value = signExtend(evaluate(expected, inputs), type);
      ASSERT_EQ(signExtend(evaluate(simple.body->yield().operands[0], inputs), type), value) << "seed " << seed << "\n"
                                                                                             << print(simple);
      ASSERT_TRUE(value >= range.lo && value <= range.hi) << "seed " << seed;
      ASSERT_GE(std::countr_zero(static_cast<uint64_t>(value)), static_cast<int>(range.zeroBits)) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace cl2cm
