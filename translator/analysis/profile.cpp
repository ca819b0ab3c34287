#include "translator/analysis/profile.h"

#include <algorithm>
#include <cmath>

#include "translator/analysis/strides.h"
#include "translator/analysis/structure.h"
#include "translator/devices/cost_model.h"

namespace cl2cm::analysis {

using namespace ir;

namespace {

// A gather takes about as long as this many vector operations.
constexpr unsigned kGatherCost = 8;

class Profiler {
 public:
  Profiler(const Function& kernel, unsigned rowDimension)
      : x_(Strides::alongDimension(kernel, rowDimension)), y_(Strides::alongDimension(kernel, 1 - rowDimension)) {
    profile.cost = devices::sizeOf(*kernel.body);
    walk(*kernel.body, [&](const Instruction& instruction) { visit(instruction); });
  }

  Profile profile;

 private:
  void visit(const Instruction& in) {
    if (in.isAccess()) access(in);
    if (in.op == Op::Loop) loop(in);
    if (in.op == Op::Variable) profile.privateBytes += in.as<VariableAttrs>().bytes;
    profile.cooperates |= in.op == Op::Barrier;
    profile.callsLibrary |= in.op == Op::Call;
    profile.usesSubGroups |= observesSubGroup(in);
    for (const auto& result : in.results) {
      profile.usesRows |= !y_.of(result.get()).isZero();
      if (x_.of(result.get()).isZero()) continue;
      unsigned& depth = depths_[result.get()];
      for (const Value* operand : in.operands) depth = std::max(depth, depths_[operand]);
      depth += in.blocks.empty() ? devices::sizeOf(in) : 1;
      profile.criticalPath = std::max(profile.criticalPath, depth);
      profile.computesReals |= isFloat(result->type.scalar);
      profile.computesWide |=
          result->type.scalar == Scalar::F64 ||
          (result->type.scalar == Scalar::I64 && x_.of(result.get()).kind == Stride::Kind::Irregular);
    }
  }

  void loop(const Instruction& in) {
    profile.hasLoops = true;
    unsigned carried = 0;
    for (const Value* next : in.blocks[0]->yield().operands) {
      if (x_.of(next).kind == Stride::Kind::Irregular) carried += std::max(4U, bytesOf(next->type.scalar));
    }
    profile.carriedBytes = std::max(profile.carriedBytes, carried);
    bool byRow = false;
    bool byColumn = false;
    walk(*in.blocks[0], [&](const Instruction& load) {
      if (load.op != Op::Load) return;
      byRow |= x_.ofAddress(load).isZero() && !y_.ofAddress(load).isZero();
      byColumn |= y_.ofAddress(load).isZero() && !x_.ofAddress(load).isZero();
    });
    profile.loopReadsByRow |= byRow && byColumn;
    profile.loopReadsByColumn |= byColumn;
    const auto diverges = [&](const auto& exit) {
      return exit->op == Op::BreakIf && !x_.of(exit->operands[0]).isZero();
    };
    if (std::ranges::none_of(in.blocks[0]->instructions, diverges)) return;
    profile.walksRaggedRows |= walksRaggedRow(in);
    profile.dividesInDivergentLoop |= contains(*in.blocks[0], [&](const Instruction& each) {
      return hasTrait(each.op, kDivision) && !each.operands[1]->isConstant() && !x_.of(each.result()).isZero();
    });
  }

  bool walksRaggedRow(const Instruction& loop) const {
    const Block& body = *loop.blocks[0];
    if (containsOp(body, Op::Loop)) return false;
    const Strides iterations = Strides::alongLoop(loop);
    unsigned gathers = 0;
    bool walks = false;
    walk(body, [&](const Instruction& access) {
      if (!access.isAccess() || x_.ofAddress(access).isWithin(kRowBytes)) return;
      ++gathers;
      walks |= x_.ofAddress(access).kind == Stride::Kind::Irregular && !iterations.ofAddress(access).isZero() &&
               iterations.ofAddress(access).isWithin(16);
    });
    return walks && gathers * kGatherCost >= devices::sizeOf(body) && 4 * devices::sizeOf(body) >= profile.cost;
  }

  void access(const Instruction& in) {
    if (in.space() == Space::Local) {
      profile.cooperates = true;
      profile.needsLockStep |= in.access().isVolatile && in.op != Op::Atomic;
    }
    const Stride x = x_.ofAddress(in);
    if (x.isZero() || in.space() == Space::Private) return;
    profile.narrowestData = std::min(profile.narrowestData, bytesOf(in.dataType().scalar));
    if (x.kind == Stride::Kind::Irregular || in.op == Op::Atomic) {
      ++profile.irregular;
    } else if (x.isWithin(kRowBytes)) {
      ++profile.contiguous;
      profile.widestStep = std::max(profile.widestStep, static_cast<unsigned>(std::abs(x.step)));
    } else {
      const Stride y = y_.ofAddress(in);
      ++(!y.isZero() && y.isWithin(kRowBytes) ? profile.transposed : profile.farOnly);
    }
  }

  Strides x_;
  Strides y_;
  std::unordered_map<const Value*, unsigned> depths_;
};

}  // namespace

Profile profileOf(const Function& kernel, unsigned rowDimension) { return Profiler(kernel, rowDimension).profile; }

}  // namespace cl2cm::analysis
