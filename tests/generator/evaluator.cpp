#include "tests/generator/evaluator.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "tests/generator/operations.h"

namespace cl2cm::generator {
namespace {

using Form = Operation::Form;

constexpr uint64_t kMaxSteps = 3'000'000;

struct Rejected {};

struct Item {
  int number;
  std::array<size_t, 2> local;
  std::array<size_t, 2> group;
  std::vector<Bytes> variables;  // by region
  const Stmt* exit = nullptr;    // the jump that it is taking
  Value result{};
};

using Items = std::vector<Item*>;

// Who has touched a shared byte since the last barrier.
struct History {
  static constexpr int kNobody = -1;
  static constexpr int kMany = -2;

  int reader = kNobody;
  int writer = kNobody;
  int atomic = kNobody;  // the operation, as only equal ones commute
  bool set = false;
};

enum class Access : uint8_t { Read, Write, Atomic };

class Evaluator {
 public:
  explicit Evaluator(Program& program)
      : program_(program), fullSize_(program.localSize[0] ? program.localSize : program.globalSize) {
    for (const Region& region : program.regions) {
      shared_.push_back(region.initial);
      history_.emplace_back(region.initial.size());
    }
  }

  std::vector<Bytes> run() {
    for (size_t y = 0; y < groupCount(1); ++y) {
      for (size_t x = 0; x < groupCount(0); ++x) runGroup({x, y});
    }
    return shared_;
  }

 private:
  size_t groupCount(size_t d) const { return (program_.globalSize[d] - 1) / fullSize_[d] + 1; }

  void runGroup(std::array<size_t, 2> group) {
    for (int d = 0; d < 2; ++d)
      groupSize_[d] = std::min(fullSize_[d], program_.globalSize[d] - group[d] * fullSize_[d]);
    std::vector<Item> items(groupSize_[0] * groupSize_[1]);
    Items all;
    for (Item& item : items) {
      item = {nextItem_++, {all.size() % groupSize_[0], all.size() / groupSize_[0]}, group};
      item.variables.resize(program_.regions.size());
      enter(0, item);
      all.push_back(&item);
    }
    forgetLocalAccesses(false);
    block(program_.functions[0].body, all);
    for (const Item& item : items) {
      if (item.exit && item.exit->kind != Stmt::Kind::Return) throw Rejected();
    }
  }

  void enter(int function, Item& item) {
    for (size_t i = 0; i < program_.regions.size(); ++i) {
      const Region& region = program_.regions[i];
      if (region.space == Space::Private && region.function == function) item.variables[i] = region.initial;
    }
  }

  void forgetLocalAccesses(bool keepContents) {
    for (size_t i = 0; i < history_.size(); ++i) {
      if (program_.regions[i].space != Space::Local) continue;
      for (History& byte : history_[i]) byte = {.set = keepContents && byte.set};
    }
  }

  static void record(History& byte, Access access, int who) {
    const auto other = [&](int past) { return past != History::kNobody && (access == Access::Atomic || past != who); };
    const bool mixesAtomics = byte.atomic != History::kNobody && (access != Access::Atomic || byte.atomic != who);
    if (mixesAtomics || other(byte.writer) || (access != Access::Read && other(byte.reader))) throw Rejected();
    switch (access) {
      case Access::Read: byte.reader = other(byte.reader) ? History::kMany : who; break;
      case Access::Write: byte.writer = who; break;
      case Access::Atomic: byte.atomic = who; break;
    }
  }

  // `who` is the work-item's number, or an atomic's operation.
  uint8_t* locate(Expr& place, int viewIndex, Item& item, unsigned size, Access access, int who) {
    const View& view = program_.views[viewIndex];
    size_t offset = view.offset;
    if (view.count) {
      const Wide index = expr(place.operands[0], item)[0];
      place.guarded |= index < 0 || index >= view.count;
      offset += std::clamp<Wide>(index, 0, view.count - 1) * view.stride;
    }
    const Space space = program_.regions[view.region].space;
    if (space == Space::Private) return &item.variables[view.region][offset];
    for (unsigned i = 0; i < size; ++i) {
      History& byte = history_[view.region][offset + i];
      if (space == Space::Local && access != Access::Write && !byte.set) throw Rejected();
      record(byte, access, who);
      byte.set = true;
    }
    return &shared_[view.region][offset];
  }

  static Value read(const uint8_t* bytes, Type type) {
    Value value{};
    for (unsigned lane = 0; lane < type.lanes; ++lane) {
      std::memcpy(&value[lane], bytes + lane * type.bytes, type.bytes);
      value[lane] = type.wrap(value[lane]);
    }
    return value;
  }

  static void write(uint8_t* bytes, Type type, const Value& value) {
    for (unsigned lane = 0; lane < type.lanes; ++lane) std::memcpy(bytes + lane * type.bytes, &value[lane], type.bytes);
  }

  Value load(Expr& place, int view, Item& item) {
    return read(locate(place, view, item, place.type.bytes * place.type.lanes, Access::Read, item.number), place.type);
  }

  void store(Expr& place, Item& item, const Value& value) {
    write(locate(place, place.target, item, place.type.bytes * place.type.lanes, Access::Write, item.number),
          place.type, value);
  }

  size_t id(Id which, size_t d, const Item& item) const {
    switch (which) {
      case Id::Global: return program_.globalOffset[d] + item.group[d] * fullSize_[d] + item.local[d];
      case Id::Local: return item.local[d];
      case Id::Group: return item.group[d];
      case Id::GlobalSize: return program_.globalSize[d];
      case Id::LocalSize: return groupSize_[d];
      case Id::GroupCount: return groupCount(d);
      case Id::GlobalOffset: return program_.globalOffset[d];
    }
    return 0;
  }

  Value operation(Expr& node, Item& item) {
    const Operation& operation = operations()[node.target];
    const Type type = node.operands[0].type;
    Value in[3] = {};
    for (unsigned i = 0; i < operation.arity; ++i) in[i] = expr(node.operands[i], item);
    Value value{};
    for (unsigned lane = 0; lane < type.lanes; ++lane) {
      Wide b = in[1][lane];
      if (operation.form == Form::Division && (b == 0 || (b == -1 && in[0][lane] == type.lowest()))) {
        node.guarded = true;
        b = 1;
      }
      const Wide exact = operation.apply(type, in[0][lane], b, in[2][lane]);
      value[lane] = node.type.wrap(exact);
      node.guarded |= operation.form == Form::Arithmetic && type.isSigned() && value[lane] != exact;
      node.guarded |= operation.arity == 3 && b > in[2][lane] && operation.name == "clamp";
      // Devices may flush denormals, and differ on NaN.
      if (node.type.isFloat() && asFloat(exact) != 0 && !std::isnormal(asFloat(exact))) throw Rejected();
    }
    return value;
  }

  // Floats become integers only with saturation.
  static Wide convert(Wide value, Type from, Type to, bool saturate) {
    if (to.isFloat()) return from.isFloat() ? value : floatBits(static_cast<float>(value));
    if (from.isFloat()) value = static_cast<Wide>(std::clamp(asFloat(value), -0x1p70f, 0x1p70f));
    return saturate ? std::clamp(value, to.lowest(), to.highest()) : to.wrap(value);
  }

  Value call(Expr& node, Item& item) {
    Function& function = program_.functions[node.target];
    std::vector<Value> arguments;
    for (Expr& operand : node.operands) arguments.push_back(expr(operand, item));
    enter(node.target, item);
    for (size_t i = 0; i < arguments.size(); ++i) {
      write(item.variables[function.parameters[i]].data(), node.operands[i].type, arguments[i]);
    }
    block(function.body, {&item});
    const Stmt* exit = std::exchange(item.exit, nullptr);
    if (exit && exit->kind != Stmt::Kind::Return) throw Rejected();
    return exit ? item.result : Value{};
  }

  Value expr(Expr& node, Item& item) {
    if (++steps_ > kMaxSteps) throw Rejected();
    const auto operand = [&](int i) { return expr(node.operands[i], item); };
    Value value{};
    switch (node.kind) {
      case Expr::Kind::Constant: value.fill(node.type.wrap(node.number)); break;
      case Expr::Kind::Id: return {id(static_cast<Id>(node.target), node.number, item)};
      case Expr::Kind::Load: return load(node, node.target, item);
      case Expr::Kind::PickedLoad: return load(node, operand(1)[0] ? node.target : node.number, item);
      case Expr::Kind::Operation: return operation(node, item);
      case Expr::Kind::Convert:
        value = operand(0);
        for (unsigned lane = 0; lane < node.type.lanes; ++lane) {
          value[lane] = convert(value[lane], node.operands[0].type, node.type, node.number);
        }
        break;
      case Expr::Kind::Build:
        for (unsigned lane = 0; lane < node.type.lanes; ++lane) value[lane] = operand(lane)[0];
        break;
      case Expr::Kind::Component: return {operand(0)[node.number]};
      case Expr::Kind::Conditional: return operand(operand(0)[0] ? 1 : 2);
      case Expr::Kind::And: return {operand(0)[0] && operand(1)[0]};
      case Expr::Kind::Or: return {operand(0)[0] || operand(1)[0]};
      case Expr::Kind::Call: return call(node, item);
    }
    return value;
  }

  // Moves out the running items for which the condition holds.
  Items takeIf(Expr& condition, Items& items) {
    Items taken;
    std::erase_if(
        items, [&](Item* item) { return !item->exit && expr(condition, *item)[0] && (taken.push_back(item), true); });
    return taken;
  }

  static void land(const Items& items, Stmt::Kind jump, int label = 0) {
    for (Item* item : items) {
      if (item->exit && item->exit->kind == jump && item->exit->number == label) item->exit = nullptr;
    }
  }

  // All items of a group step through a block together, which keeps them level at its barriers.
  void block(Block& nodes, Items items) {
    for (Stmt& node : nodes) {
      std::erase_if(items, [](const Item* item) { return item->exit; });
      if (items.empty()) return;
      stmt(node, items);
    }
  }

  void loop(Stmt& node, const Items& entering) {
    Items items = entering;
    if (node.kind != Stmt::Kind::DoWhile) items = takeIf(node.exprs[0], items);
    while (!items.empty()) {
      block(node.blocks[0], items);
      land(items, Stmt::Kind::Continue);
      if (node.kind == Stmt::Kind::For) block(node.blocks[1], items);
      items = takeIf(node.exprs[0], items);
    }
    land(entering, Stmt::Kind::Break);
  }

  void gotoLoop(Stmt& node, Items items) {
    Items fromTop = items;
    takeIf(node.exprs[1], fromTop);
    while (!items.empty()) {
      block(node.blocks[0], fromTop);
      block(node.blocks[1], items);
      fromTop = items = takeIf(node.exprs[0], items);
    }
  }

  void switchCases(Stmt& node, const Items& items) {
    std::vector<Items> starting(node.blocks.size());
    for (Item* item : items) {
      const Wide value = expr(node.exprs[0], *item)[0];
      starting[value >= 0 && value < starting.size() ? static_cast<size_t>(value) : starting.size() - 1].push_back(
          item);
    }
    Items running;
    for (size_t i = 0; i < starting.size(); ++i) {
      running.insert(running.end(), starting[i].begin(), starting[i].end());
      block(node.blocks[i], running);
    }
    land(items, Stmt::Kind::Break);
  }

  void simple(Stmt& node, Item& item) {
    std::vector<Expr>& exprs = node.exprs;
    if (node.kind == Stmt::Kind::Store) {
      store(exprs[0], item, expr(exprs[1], item));
    } else if (node.kind == Stmt::Kind::PickedStore) {
      store(exprs[expr(exprs[3], item)[0] ? 0 : 1], item, expr(exprs[2], item));
    } else if (node.kind == Stmt::Kind::Copy) {
      const uint8_t* source = locate(exprs[1], exprs[1].target, item, node.number, Access::Read, item.number);
      std::memmove(locate(exprs[0], exprs[0].target, item, node.number, Access::Write, item.number), source,
                   node.number);
    } else if (node.kind == Stmt::Kind::Atomic) {
      const Type type = exprs[0].type;
      const Wide operand = expr(exprs[1], item)[0];
      uint8_t* place = locate(exprs[0], exprs[0].target, item, type.bytes, Access::Atomic, node.number);
      write(place, type, {operations()[node.number].apply(type, read(place, type)[0], operand, 0)});
    } else {
      if (!exprs.empty()) item.result = expr(exprs[0], item);
      item.exit = &node;
    }
  }

  void collective(Stmt& node, const Items& items) {
    using Among = Collective::Among;
    const Collective& call = collectives()[node.number];
    const size_t count = groupSize_[0] * groupSize_[1];
    if (!call.mayDiverge() && items.size() != count) throw Rejected();
    const auto positionOf = [&](const Item* item) { return item->local[1] * groupSize_[0] + item->local[0]; };
    std::vector<std::optional<Wide>> values(count);
    for (Item* item : items) values[positionOf(item)] = expr(node.exprs[1], *item)[0];
    for (Item* item : items) {
      const size_t own = positionOf(item);
      size_t first = call.isOfSubGroup() ? own / kSubGroupSize * kSubGroupSize : 0;
      size_t end = call.isOfSubGroup() ? std::min(first + kSubGroupSize, count) : count;
      if (call.among == Among::Neighbour && own + 1 < end) first = own + 1;
      if (call.among != Among::All)
        end = call.among == Among::UpToOwn ? own + 1 : call.among == Among::BelowOwn ? own : first + 1;
      std::optional<Wide> result;
      for (const std::optional<Wide>& value : std::span(values).subspan(first, end - first)) {
        if (value)
          result = result ? operations()[findOperation(call.combiner)].apply(node.exprs[0].type, *result, *value, 0)
                          : *value;
      }
      store(node.exprs[0], *item, {result.value_or(0)});
    }
  }

  void stmt(Stmt& node, const Items& items) {
    switch (node.kind) {
      case Stmt::Kind::Collective: return collective(node, items);
      case Stmt::Kind::If: {
        Items others = items;
        block(node.blocks[0], takeIf(node.exprs[0], others));
        return block(node.blocks[1], others);
      }
      case Stmt::Kind::For:
      case Stmt::Kind::While:
      case Stmt::Kind::DoWhile: return loop(node, items);
      case Stmt::Kind::GotoLoop: return gotoLoop(node, items);
      case Stmt::Kind::Switch: return switchCases(node, items);
      case Stmt::Kind::Labelled: block(node.blocks[0], items); return land(items, Stmt::Kind::Goto, node.number);
      case Stmt::Kind::Barrier:
        if (items.size() != groupSize_[0] * groupSize_[1]) throw Rejected();
        return forgetLocalAccesses(true);
      default:
        for (Item* item : items) simple(node, *item);
    }
  }

  Program& program_;
  const std::array<size_t, 2> fullSize_;
  std::array<size_t, 2> groupSize_{};  // of the group that runs
  std::vector<Bytes> shared_;
  std::vector<std::vector<History>> history_;
  int nextItem_ = 0;
  uint64_t steps_ = 0;
};

}  // namespace

std::optional<std::vector<Bytes>> evaluate(Program& program) {
  try {
    return Evaluator(program).run();
  } catch (const Rejected&) {
    return std::nullopt;
  }
}

}  // namespace cl2cm::generator
