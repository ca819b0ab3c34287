// The IR's text form and validator, and the analyses.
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
data "table" constant 2 named "table" internal bytes "\00\ff"
func "f" named "f" internal stage simd f32x2x2 at 0 1 1 (%0 "n": i32) {
  %1: f32x2x2 = loop i32 0 unroll never (%2: i32) {
    %3: bool = sle %0, %2 at 0 2 5
    breakif %3, f32x2x2 [ 0.1 -0 #7fc00001 1e-45 ]
    %4: i32 = add %2, i32 -1 nsw
    yield %4
  }
  %5: f32x2x2 = shuffle %1 [ 3 -1 1 0 ]
  %6: private* = variable 8 align 4 parts [ 0 "x" 4 "y" ] in registers 8 of f32
  %7: generic* = bitcast %6
  store %7, i32 2, bool 1, f16 0.333251953125 volatile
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
      {"func \"f\" i32 {\nif bool 1 {\n%0: i32 = arg 0\nyield\n} {\nyield\n}\nyield %0\n}", "out of scope"},
      {"func \"f\" stage simd {\n%0: i32x1x2 = shuffle i32 1 [ 0 1 ]\nyield\n}", "wrong pattern"},
      {"func \"f\" stage simd {\n%0: i8x1x4 = loadblock global* 0, i32 0, boolx1x2 1, i32 0\nyield\n}", "wrong mask"},
      {"func \"f\" {\n%0: i8 = load i64 0, i32 0, bool 1\nyield\n}", "wrong address"},
      {"func \"f\" {\n%0: local* = add local* 0, local* 0\nyield\n}", "wrong operand type"},
      {"func \"f\" {\n%0: local* = ptradd global* 0, i64 0\nyield\n}", "wrong operand type"},
      {"func \"f\" {\n%0: i32x1x2 = broadcast i32 1\nyield\n}", "at this stage"},
      {"func \"f\" stage simd {\n%0: i32 = scratchstart\nyield\n}", "at this stage"},
      {"func \"f\" {\n%0: i32 = query sideways\nyield\n}", "unexpected 'sideways'"},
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

TEST(LaneShapes, ACounterIsUniformInsideADivergentLoopOnly) {
  const Module module = parse(R"(func "f" i32 {
  %0: i32 = query lane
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
    if (choice == 2) return resized(b_.binary(withTrait(kCompare), left, right), type);
    if (choice == 3) return b_.select(b_.binary(withTrait(kCompare), left, right), right, left);
    const Op op = withTrait(kModular | kDivision | kBitwise | kShift | kExtreme);
    if (random_() % 8 == 0) return b_.unary(std::array{Op::Abs, Op::Clz, Op::Popcount}[random_() % 3], left);
    if (hasTrait(op, kShift)) right = b_.binary(Op::And, right, bitsOf(type) - 1);
    if (hasTrait(op, kDivision)) right = b_.binary(Op::SMax, right, 1);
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
  Op withTrait(unsigned traits) {
    for (;;) {
      const auto op = static_cast<Op>(random_() % std::size(kOps));
      if (hasTrait(op, traits) && !hasTrait(op, kOnFloats)) return op;
    }
  }

  Builder& b_;
  std::mt19937 random_;
};

TEST(Simplifier, KeepsTheValueOfRandomExpressionsWithinTheirRanges) {
  passes::SimdKernel kernel;
  const Module& module = kernel.module;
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
    passes::narrowIntegers(passes::PassContext(kernel), simple);
    validate(simple);

    for (int trial = 0; trial < 8; ++trial) {
      std::vector<uint64_t> inputs(4);
      for (uint64_t& input : inputs) input = expression.interesting();
      const int64_t value = signExtend(evaluate(expected, inputs), type);
      ASSERT_EQ(signExtend(evaluate(simple.body->yield().operands[0], inputs), type), value) << "seed " << seed << "\n"
                                                                                             << print(simple);
      ASSERT_TRUE(value >= range.lo && value <= range.hi) << "seed " << seed;
      ASSERT_EQ(analysis::LowBits::of(value, range.low.count), range.low) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace cl2cm
