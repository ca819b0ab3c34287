#include "translator/driver/cm_form.h"

#include <bit>

#include "translator/analysis/structure.h"
#include "translator/driver/program.h"
#include "translator/ir/error.h"

namespace cl2cm::driver {
namespace {

using analysis::GangShape;
using cm::LoweredKernel;

// What a second version, or a larger tile, must save on the main path.
constexpr double kLeastGain = 1.08;
// Windows also spare the threads at an edge the slow second version, which the main path does not show.
constexpr double kLeastGainOverWindows = 1.25;
// Of its start, its end and its tests for edges.
constexpr double kThreadCycles = 60;
// Beside more than this, they do not matter.
constexpr double kShortThread = 400;
constexpr unsigned kWidestRow = 128;
constexpr unsigned kMostLanes = 1024;
constexpr unsigned kLargestHeldGroup = 256;

bool hasTwoVersions(const LoweredKernel& kernel) { return kernel.simd.module.findFunction(ir::Role::Edge) != nullptr; }

bool hasWindows(const LoweredKernel& kernel) {
  return analysis::containsOp(*kernel.simd.entry().body, ir::Op::StoreWindow);
}

double cyclesPerItem(const LoweredKernel& kernel) {
  return (kThreadCycles + cm::mainPathCycles(kernel)) / kernel.simd.plan.gang.lanes();
}

class FormChooser {
 public:
  FormChooser(const ir::Module& program, std::string_view kernel, const Specialization& specialization,
              const passes::PassOptions& options)
      : program_(program),
        kernel_(kernel),
        specialization_(specialization),
        options_(options),
        best_(cm::lowerForCm(lower(program, kernel, specialization, options))) {}

  LoweredKernel choose() && {
    if (hasTwoVersions(best_)) {
      std::optional<LoweredKernel> one = inOneVersion(options_.forcedGang);
      if (one && cm::mainPathCycles(*one) <=
                     (hasWindows(*one) ? kLeastGainOverWindows : kLeastGain) * cm::mainPathCycles(best_))
        best_ = std::move(*one);
    }
    if (!options_.forcedGang) best_.simd.plan.grouped ? holdGroup() : enlarge();
    return std::move(best_);
  }

 private:
  std::optional<LoweredKernel> inOneVersion(std::optional<GangShape> gang, bool mayTurn = true) const try {
    passes::PassOptions options = options_;
    options.forcedGang = gang;
    Specialization launch = specialization_;
    // The lanes of a flat range never run along y.
    if (!mayTurn) launch.extentHint[1] = 1;
    return cm::lowerForCm(lower(program_, kernel_, launch, options, passes::Versions::One));
  } catch (const ir::CompileError&) {
    return {};  // a value of the whole gang does not fit the registers
  }

  static bool leavesRoom(const LoweredKernel& kernel, double share) {
    return kernel.peakBytes <= share * kernel.simd.options.device.registerFileBytes();
  }

  // One thread needs no barriers, and may keep the local arrays in its registers.
  void holdGroup() {
    const auto [x, y, z] = specialization_.localSize;
    if (best_.slmBytes == 0 || best_.slmBytes > options_.device.registerFileBytes() ||
        best_.simd.plan.gangsPerUnit() == 1 || z != 1 || !std::has_single_bit(x * y) || x * y > kLargestHeldGroup)
      return;
    std::optional<LoweredKernel> held = inOneVersion(GangShape{x, y});
    if (held && held->slmBytes == 0 && leavesRoom(*held, 0.8) && cyclesPerItem(*held) < cyclesPerItem(best_))
      best_ = std::move(*held);
  }

  void enlarge() {
    const auto goesRound = [](const ir::Function* each) { return analysis::containsOp(*each->body, ir::Op::Loop); };
    if (hasTwoVersions(best_) || std::ranges::any_of(best_.functions, goesRound)) return;
    const bool isTurned = best_.simd.plan.columnMajor;
    while (cm::mainPathCycles(best_) <= kShortThread) {
      const GangShape gang = best_.simd.plan.gang;
      double toBeat = cyclesPerItem(best_) / kLeastGain;
      for (const GangShape larger : {GangShape{2 * gang.cols, gang.rows}, GangShape{gang.cols, 2 * gang.rows}}) {
        std::optional<LoweredKernel> tried = isAllowed(gang, larger) ? inOneVersion(larger, isTurned) : std::nullopt;
        if (!tried || !leavesRoom(*tried, 0.74) || cyclesPerItem(*tried) >= toBeat) continue;
        toBeat = cyclesPerItem(*tried);
        best_ = std::move(*tried);
      }
      if (best_.simd.plan.gang == gang) return;
    }
  }

  bool isAllowed(GangShape gang, GangShape larger) const {
    const auto [columns, rows] = specialization_.extentHint;
    if (gang.rows == 1) return larger.rows == 1 && larger.cols <= (columns < kMaxExtentHint ? columns : kWidestRow);
    return std::max(larger.cols, larger.rows) <= std::min(columns, rows) && larger.lanes() <= kMostLanes;
  }

  const ir::Module& program_;
  std::string_view kernel_;
  const Specialization& specialization_;
  const passes::PassOptions& options_;
  LoweredKernel best_;
};

}  // namespace

LoweredKernel lowerInBestForm(const ir::Module& program, std::string_view kernel, const Specialization& specialization,
                              const passes::PassOptions& options) {
  return FormChooser(program, kernel, specialization, options).choose();
}

}  // namespace cl2cm::driver
