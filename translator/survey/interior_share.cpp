// Evaluates a variant's own tests for edges, gang by gang.
#include <algorithm>
#include <random>
#include <unordered_map>
#include <utility>

#include "translator/ir/constant_folding.h"
#include "translator/survey/plan_report.h"
#include "translator/survey/survey.h"

namespace cl2cm::survey {

using namespace ir;

namespace {

// Of a larger launch, this many are drawn.
constexpr uint64_t kMaxGangs = 20'000;
constexpr int64_t kViewPitchStep = 64;
constexpr int64_t kMaxViewExtent = 16384;
constexpr unsigned kOffsetBits = 40;

struct CannotTell {};

class TestEvaluator {
 public:
  TestEvaluator(const KernelSignature& kernel, const Sketch& launch) : kernel_(kernel), launch_(launch) {}

  bool passes(const std::vector<const Instruction*>& tests, const std::array<uint64_t, 3>& unit, uint64_t gang) {
    unit_ = unit;
    gang_ = gang;
    known_.clear();
    return std::ranges::all_of(tests, [&](const Instruction* test) {
      return test->isInteriorTest() ? of(test->operands[0]) != 0 : liesInside(*test);
    });
  }

 private:
  // Whether a window is whole, and within its picture and its view.
  bool liesInside(const Instruction& window) {
    const auto& [outside, channels, view, unused] = window.as<WindowAttrs>();
    const auto fromEnd = [&](int position) { return signExtend(of(window.operands.end()[-position]), Scalar::I32); };
    const auto [x, y, width, height, pitch] = std::array{fromEnd(5), fromEnd(4), fromEnd(3), fromEnd(2), fromEnd(1)};
    const Type data = window.dataType();
    const int64_t cols =
        window.isMasked() ? std::ranges::count(window.operands[kMaskOperand]->bits, 1) / data.rows : data.cols;
    const bool isClamped = outside != WindowAttrs::Outside::Memory;
    if (x < 0 || y < 0) return false;
    if ((isClamped || window.isStore()) &&
        ((isClamped ? x : 0) + cols / channels > width || (isClamped ? y : 0) + data.rows > height))
      return false;
    const int64_t end = isClamped ? (x * channels + cols) * bytesOf(data.scalar) : x + cols * bytesOf(data.scalar);
    return !view || (end <= pitch && std::cmp_less_equal(y + data.rows, viewRows(*view)));
  }

  uint64_t of(const Value* value) {
    if (!value->type.isScalar()) throw CannotTell{};
    if (value->isConstant()) return value->bits[0];
    if (const auto found = known_.find(value); found != known_.end()) return found->second;
    if (value->def == nullptr) throw CannotTell{};
    const uint64_t bits = evaluate(*value->def, value->position) & maskOf(value->type.scalar);
    return known_[value] = bits;
  }

  uint64_t evaluate(const Instruction& in, unsigned position) {
    switch (in.op) {
      case Op::Arg: return argumentBits(in, kernel_, launch_);
      case Op::Buffer: return uint64_t{in.as<BufferAttrs>().argument + 1} << kOffsetBits;
      case Op::BufferStart: return 0;
      case Op::ImageInfo: return imageField(in.as<ImageAttrs>().field, launch_.args.at(of(in.operands[0])));
      case Op::Query: return query(in.as<QueryAttrs>());
      case Op::ViewRows: return viewRows(in.as<ViewAttrs>());
      case Op::Precondition: return of(in.operands[0]);
      case Op::If: return of(in.blocks[of(in.operands[0]) != 0 ? 0 : 1]->yield().operands[position]);
      case Op::Load: return load(in);
      default: break;
    }
    if (!hasTrait(in.op, kElementwise)) throw CannotTell{};
    std::vector<uint64_t> operands;
    for (const Value* operand : in.operands) operands.push_back(of(operand));
    return foldElement(in.op, in.result()->type.scalar, in.operands.back()->type.scalar, operands);
  }

  uint64_t query(const QueryAttrs& query) const {
    if (query.what == Query::UnitId) return unit_.at(query.dimension);
    if (query.what == Query::GangId) return gang_;
    if (const std::optional<uint64_t> answer = uniformAnswer(query, kernel_, launch_)) return *answer;
    throw CannotTell{};
  }

  uint64_t load(const Instruction& in) {
    const Value* offset = in.operands[kOffsetOperand];
    const uint64_t address = of(in.operands[kBaseOperand]) + signExtend(of(offset), offset->type.scalar);
    const uint64_t argument = (address >> kOffsetBits) - 1;
    const uint64_t at = address % (uint64_t{1} << kOffsetBits);
    if (argument >= launch_.args.size() || at >= launch_.args[argument].bytes.size()) throw CannotTell{};
    uint64_t bits = 0;
    launch_.args[argument].bytes.copy(reinterpret_cast<char*>(&bits), bytesOf(in.result()->type.scalar), at);
    return bits;
  }

  // As the launch contract has it. The runtime pads an image's rows to fit.
  uint64_t viewRows(const ViewAttrs& view) const {
    const SketchedArgument& memory = launch_.args.at(view.argument);
    if (view.unit == ViewAttrs::Unit::ImagePitch) return uint64_t{memory.extent[1]} * memory.extent[2];
    int32_t unit = 0;
    if (view.unit == ViewAttrs::Unit::GlobalSize) {
      unit = static_cast<int32_t>(launch_.globalSize.at(view.unitIndex));
    } else {
      launch_.args.at(view.unitIndex).bytes.copy(reinterpret_cast<char*>(&unit), sizeof unit, view.unitOffset);
    }
    const int64_t pitch = unit * view.scale;
    if (pitch <= 0 || pitch % kViewPitchStep != 0 || pitch > kMaxViewExtent) return 0;
    return std::min<uint64_t>(memory.size / pitch, kMaxViewExtent);
  }

  const KernelSignature& kernel_;
  const Sketch& launch_;
  std::array<uint64_t, 3> unit_{};
  uint64_t gang_ = 0;
  std::unordered_map<const Value*, uint64_t> known_;
};

}  // namespace

std::vector<const Instruction*> edgeTestsOf(const passes::SimdKernel& kernel) {
  std::vector<const Instruction*> tests;
  walk(*kernel.entry().body, [&](const Instruction& in) {
    if (!in.isInteriorTest() && in.op != Op::LoadWindow && in.op != Op::StoreWindow) return;
    for (const Instruction* outer = in.parent->owner; outer != nullptr; outer = outer->parent->owner) {
      if (outer->op == Op::Loop) return;
    }
    tests.push_back(&in);
  });
  return tests;
}

std::optional<double> findInteriorShare(const passes::SimdKernel& kernel, const Sketch& launch) try {
  const std::vector<const Instruction*> tests = edgeTestsOf(kernel);
  if (tests.empty()) return std::nullopt;
  std::array<uint64_t, 3> units{};
  for (int d = 0; d < 3; ++d) units[d] = (launch.globalSize[d] + kernel.plan.unitSize[d] - 1) / kernel.plan.unitSize[d];
  const uint64_t perUnit = kernel.plan.gangsPerUnit();
  const uint64_t gangs = units[0] * units[1] * units[2] * perUnit;
  const uint64_t samples = std::min(gangs, kMaxGangs);

  TestEvaluator evaluator(kernel.signature(), launch);
  std::mt19937_64 random(gangs);
  double inside = 0;
  for (uint64_t i = 0; i < samples; ++i) {
    const uint64_t gang = samples == gangs ? i : random() % gangs;
    const uint64_t unit = gang / perUnit;
    inside += evaluator.passes(tests, {unit % units[0], unit / units[0] % units[1], unit / units[0] / units[1]},
                               gang % perUnit);
  }
  return inside / static_cast<double>(samples);
} catch (const CannotTell&) {
  return std::nullopt;
}

}  // namespace cl2cm::survey
