#include <algorithm>
#include <utility>

#include "translator/analysis/objects.h"
#include "translator/analysis/structure.h"
#include "translator/passes/expressions.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

constexpr size_t kMaxCells = 32;

// An element that a loop stores to in each round, with all the loop's accesses to it. The store comes first.
using Cell = std::vector<const Instruction*>;

bool isRead(const Cell& cell) { return std::ranges::count(cell, Op::Load, &Instruction::op) != 0; }

// An element that a round stores to and the next one loads, as along a row of a table of costs.
struct Relay {
  const Instruction* store;
  const Instruction* load;
};

struct Promotion {
  std::vector<Cell> cells;
  std::vector<Relay> relays;
};

// Each of these is a sign that other work-items are watching.
bool isWatched(const Instruction& in) { return !in.isAccess() || in.op == Op::Atomic || in.access().isVolatile; }

// Whether it can be computed ahead of its round.
bool isPureInRound(const Value* value, const Block& body, int steps = 8) {
  if (value->def == nullptr || !analysis::isDefinedIn(value, body)) return true;
  return steps > 0 && value->def->isPure() && value->def->op != Op::Call &&
         std::ranges::all_of(value->def->operands,
                             [&](const Value* used) { return isPureInRound(used, body, steps - 1); });
}

// The loop stands behind a copy of its first test, so that it loads and stores only what the original would have.
class SumPromoter : public Rewriter {
 public:
  SumPromoter(const PassContext& context, Function& function)
      : Rewriter(context.module, function),
        specialization_(context.specialization),
        waitsForLoads_(!context.device.switchesThreads) {
    walk(*function.body, [&](const Instruction& in) {
      if (in.op == Op::Loop) findCells(in);
    });
  }

  bool hasWork() const { return !cells_.empty(); }

 private:
  void findCells(const Instruction& loop) {
    const Block& body = *loop.blocks[0];
    std::vector<Cell> cells;
    std::vector<Relay> relays;
    unsigned exitsPassed = 0;
    for (const auto& in : body.instructions) {
      if (in->op == Op::BreakIf && ++exitsPassed == 2) break;
      const bool repeats = in->isPure() || (in->op == Op::Load && in->access().unchanging);
      if (exitsPassed == 0 && !repeats) return;
      if (in->op == Op::Load && waitsForLoads_ && exitsPassed == 1 && relays.size() < kMaxCells) {
        if (const Instruction* store = storeOfRoundBefore(*in)) relays.push_back({store, in.get()});
      }
      const auto holds = [&](const Cell& cell) { return std::ranges::count(cell, in.get()) != 0; };
      if (in->op != Op::Store || cells.size() == kMaxCells || std::ranges::any_of(cells, holds)) continue;
      if (std::optional<Cell> cell = cellOf(*in)) cells.push_back(std::move(*cell));
    }
    if (!cells.empty() || !relays.empty()) cells_[&loop] = {std::move(cells), std::move(relays)};
  }

  const Instruction* storeOfRoundBefore(const Instruction& load) {
    const Block& body = *load.parent;
    Value* base = load.operands[kBaseOperand];
    if (load.access().unchanging || load.space() == Space::Local || !analysis::isInvariant(base, body) ||
        !isPureInRound(load.operands[kOffsetOperand], body))
      return nullptr;
    const Instruction* store = nullptr;
    const bool isDisturbed = analysis::contains(body, [&](const Instruction& in) {
      if (!in.writes()) return false;
      return isWatched(in) ||
             (analysis::mayShareObject(in, load, specialization_) && std::exchange(store, &in) != nullptr);
    });
    if (isDisturbed || store == nullptr || store->operands[kBaseOperand] != base ||
        store->dataType() != load.dataType() || !analysis::precedes(load, *store))
      return nullptr;
    const analysis::Polynomial offset = before.polynomial(load.operands[kOffsetOperand]);
    int64_t step = 0;
    for (const auto& [monomial, factor] : offset.terms) {
      if (std::ranges::all_of(monomial,
                              [&](const analysis::Atom& atom) { return analysis::isInvariant(atom.value, body); }))
        continue;
      const auto counter = monomial.size() == 1 && monomial[0].value->block == &body
                               ? analysis::counterOf(monomial[0].value)
                               : std::nullopt;
      if (!counter || counter->constantStep() == 0 || std::abs(counter->constantStep()) > analysis::kMaxLinearFactor ||
          std::abs(factor) > analysis::kMaxLinearFactor)
        return nullptr;
      step += factor * counter->constantStep();
    }
    return step != 0 && before.polynomial(store->operands[kOffsetOperand]) == offset.plus(step) ? store : nullptr;
  }

  std::optional<Cell> cellOf(const Instruction& store) {
    const Block& body = *store.parent;
    Value* base = store.operands[kBaseOperand];
    if (!analysis::isInvariant(base, body) || !analysis::isInvariant(store.operands[kOffsetOperand], body))
      return std::nullopt;
    const analysis::Polynomial offset = before.polynomial(store.operands[kOffsetOperand]);
    Cell cell{&store};
    const bool isDisturbed = analysis::contains(body, [&](const Instruction& in) {
      if (!in.reads() && !in.writes()) return false;
      if (isWatched(in)) return true;
      if (&in == &store || !analysis::mayShareObject(in, store, specialization_)) return false;
      const analysis::Polynomial distance = before.polynomial(in.operands[kOffsetOperand]).plus(offset, -1);
      if (in.operands[kBaseOperand] != base || !distance.isConstant()) return true;
      const int64_t bytes = distance.constantTerm();
      if (bytes >= bytesOf(store.dataType().scalar) || -bytes >= bytesOf(in.dataType().scalar)) return false;
      cell.push_back(&in);
      return bytes != 0 || in.dataType() != store.dataType() || in.parent != &body;
    });
    // An optimiser that feared aliasing has kept a sum in a variable already, and stores it in each round.
    const bool isSum = isRead(cell) || std::ranges::count(body.yield().operands, store.operands[kValueOperand]) != 0;
    return isSum && !isDisturbed ? std::optional(cell) : std::nullopt;
  }

  void rewrite(const Instruction& old) override {
    const auto found = cells_.find(&old);
    if (found == cells_.end()) return copy(old);
    const Block& body = *old.blocks[0];
    const Values initial = map(old.operands);
    bind(body.params, initial);
    auto each = body.instructions.begin();
    for (; (*each)->op != Op::BreakIf; ++each) rewriteInstruction(**each);
    Values atOnce = map((*each)->operands);
    Value* enters = b.negate(atOnce[0]);
    atOnce.erase(atOnce.begin());
    const auto run = [&] { return runLoop(old, initial, found->second); };
    bind(old.results, enters->is(1) ? run() : b.ifElse(enters, run, [&] { return atOnce; }).resultValues());
  }

  Values runLoop(const Instruction& old, Values initial, const Promotion& promotion) {
    const std::vector<Cell>& cells = promotion.cells;
    const Block& body = *old.blocks[0];
    const auto hoisted = [&](const Cell& cell, size_t operand) {
      b.location = cell[0]->location;
      return rebuild(b, cell[0]->operands[operand], [&](Value* value) {
        return value->def != nullptr && analysis::isDefinedIn(value, body) ? nullptr : map(value);
      });
    };
    std::vector<Cell> loaded = cells;
    for (const Relay& relay : promotion.relays) loaded.push_back({relay.load});
    for (const Cell& cell : loaded) {
      Value* base = hoisted(cell, kBaseOperand);
      const Scalar type = cell[0]->dataType().scalar;
      initial.push_back(isRead(cell) ? b.load(type, base, hoisted(cell, kOffsetOperand), cell[0]->access())
                                     : b.integer(type, 0));
    }
    b.location = old.location;
    Instruction& loop = b.loop(initial, [&](const Values& params) { return runRound(body, params, promotion); });
    loop.attrs = old.attrs;
    Values results = loop.resultValues();
    for (size_t i = 0; i < cells.size(); ++i) {
      Value* base = hoisted(cells[i], kBaseOperand);
      b.store(results[old.results.size() + i], base, hoisted(cells[i], kOffsetOperand), cells[i][0]->access());
    }
    results.resize(old.results.size());
    return results;
  }

  Values runRound(const Block& body, const Values& params, const Promotion& promotion) {
    const auto& [cells, relays] = promotion;
    bind(body.params, params);
    Values contents(params.begin() + std::ssize(body.params), params.end() - std::ssize(relays));
    for (Value* sum : contents) sum->name = "sum";
    const auto withContents = [&](Values values) {
      values.insert(values.end(), contents.begin(), contents.end());
      return values;
    };
    for (const auto& in : body.instructions) {
      const auto cell =
          std::ranges::find_if(cells, [&](const Cell& each) { return std::ranges::count(each, in.get()) != 0; });
      const auto relay = std::ranges::find(relays, in.get(), &Relay::load);
      if (relay != relays.end()) {
        bind(in->result(), params.end()[relay - relays.end()]);
      } else if (cell != cells.end() && in->op == Op::Load) {
        bind(in->result(), contents[cell - cells.begin()]);
      } else if (cell != cells.end()) {
        contents[cell - cells.begin()] = map(in->operands[kValueOperand]);
      } else if (in->op == Op::BreakIf) {
        b.breakIf(map(in->operands[0]), withContents(map({in->operands.begin() + 1, in->operands.end()})));
      } else if (in->op != Op::Yield) {
        rewriteInstruction(*in);
      }
    }
    Values next = withContents(map(body.yield().operands));
    for (const Relay& relay : relays) next.push_back(map(relay.store->operands[kValueOperand]));
    return next;
  }

  const Specialization& specialization_;
  bool waitsForLoads_;
  std::unordered_map<const Instruction*, Promotion> cells_;
};

}  // namespace

void promoteSums(const PassContext& context, Function& function) {
  SumPromoter promoter(context, function);
  if (!promoter.hasWork()) return;
  promoter.run();
  removeDeadCode(function);
}

}  // namespace cl2cm::passes
