#include "tests/generator/generator.h"

#include <utility>

#include "tests/generator/evaluator.h"
#include "tests/generator/expressions.h"
#include "tests/generator/operations.h"

namespace cl2cm::generator {
namespace {

using Kind = Stmt::Kind;

// What encloses a statement.
struct Context {
  int depth = 0;           // the levels of nesting that are left
  bool converged = false;  // the whole group is here, so a barrier may stand here
  bool mayBreak = false;
  bool mayContinue = false;
  bool mayReturn = false;
  std::vector<int> labels;
};

Stmt assign(Expr place, const Expr& value) { return {Kind::Store, {place, convert(place.type, value)}}; }
Stmt when(Expr condition, Block body) { return {Kind::If, {std::move(condition)}, {std::move(body), {}}}; }

class Generator {
 public:
  Generator(Dice& dice, uint64_t seed)
      : dice_(dice),
        program_{.isVersion2 = seed >= kFirstSeedOfVersion2, .hasDoubles = seed >= kFirstSeedWithDoubles} {}

  Program run() {
    program_.functions.resize(dice_.pick({1, 1, 2, 3}));
    storage_ = declareKernel(program_, scope_, dice_);
    layouts_ = dice_.next();
    atomic_ = findOperation(dice_.pick({"+", "+", "-", "min", "max", "&", "|", "^"}));
    for (int index = program_.functions.size() - 1; index > 0; --index) helper(index);
    program_.functions[0].body = kernelBody();
    return std::move(program_);
  }

 private:
  void helper(int index) {
    const Scope kernelScope = std::exchange(scope_, {.function = index, .inputs = {scope_.inputs[0]}});
    Function& function = program_.functions[index];
    function.result = dice_.anyType();
    for (int left = dice_.between(1, 3); left > 0; --left) {
      scope_.readable.push_back(declareVariable(program_, scope_, dice_.anyType(), "p"));
      function.parameters.push_back(program_.views.back().region);
      std::string& declaration = program_.regions.back().declaration;
      declaration.resize(declaration.find(" ="));
    }
    scope_.variables = scope_.readable;
    if (dice_.chance(50)) declareVariables(program_, scope_, dice_);
    function.body = block({.depth = 1, .mayReturn = true});
    function.body.push_back({Kind::Return, {make_.any(function.result, 2)}});
    scope_ = kernelScope;
  }

  Block kernelBody() {
    Block body;
    for (int d = 0; d < 2; ++d) {
      Expr at = id(Id::Global, d);
      if (program_.globalOffset[0]) at = apply("-", {at, id(Id::GlobalOffset, d)});
      body.push_back(assign(make_.load(d ? storage_.y : storage_.x), at));
    }
    const bool grouped = program_.localSize[0];
    if (grouped) {
      scope_.readable.push_back(declareVariable(program_, scope_, kInt, "lid"));
      body.push_back(assign(make_.load(scope_.readable.back()), make_.localIndex()));
    } else {
      const Expr outside{Expr::Kind::Or,
                         kInt,
                         {apply(">=", {make_.load(storage_.x), make_.load(storage_.width)}),
                          apply(">=", {make_.load(storage_.y), make_.load(storage_.height)})}};
      body.push_back(when(outside, {{Kind::Return}}));
    }
    for (int variable : scope_.variables) {
      if (dice_.chance(50))
        body.push_back(assign(make_.place(variable, 0), make_.ownElement(dice_.pick(scope_.inputs), 0)));
    }
    for (int left = dice_.between(1, 4); left > 0; --left) {
      statement(body, {.depth = dice_.pick({1, 2, 2, 3}), .converged = grouped, .mayReturn = !grouped || left == 1});
    }
    appendChecksum(body);
    return body;
  }

  // Makes the variables' last values visible.
  void appendChecksum(Block& body) {
    const Expr sum = make_.load(declareVariable(program_, scope_, kUint, "sum"));
    for (int variable : scope_.variables) {
      Expr value = make_.place(variable, 0);
      value = convert(value.type.withLanes(1), value);
      if (value.type.isFloat()) value = convert(kInt, apply("fmul", {value, constant(16, kFloat)}));
      if (value.type.bytes == 8) value = apply("^", {value, apply(">>", {value, constant(32)})});
      body.push_back(assign(sum, apply("+", {apply("*", {sum, constant(31)}), convert(kUint, value)})));
    }
    body.push_back(assign(make_.ownElement({storage_.checksum, 1}, 0), sum));
  }

  Block block(const Context& context) {
    Block body;
    for (int left = dice_.between(1, 3); left > 0; --left) statement(body, context);
    return body;
  }

  Expr outputElement() {
    const Plane& plane = dice_.pick(scope_.outputs);
    return make_.ownElement(plane, layouts_ >> (3 * program_.views[plane.view].region));
  }

  Stmt update(const Expr& place, Expr value) {
    if (dice_.chance(35)) return assign(place, value);
    return assign(place, apply(place.type.isFloat() ? "fadd" : dice_.pick({"+", "+", "-", "^"}),
                               {place, convert(place.type, value)}));
  }

  Stmt updateVariable(Expr value) { return update(make_.place(dice_.pick(scope_.variables), 1), std::move(value)); }

  Stmt simpleStatement() {
    const int choice = scope_.function == 0 ? dice_.between(0, 99) : 99;
    if (choice < 22) {
      const Expr place = outputElement();
      return update(place, make_.any(place.type, 2));
    }
    if (choice < 28) {
      const Expr place = make_.place(storage_.totals, 1);
      return {Kind::Atomic, {place, make_.any(place.type, 1)}, {}, atomic_};
    }
    if (choice < 40) return updateVariable(make_.neighbour(dice_.pick(scope_.inputs)));
    if (choice < 50 && !storage_.records.empty()) {
      return {Kind::Copy,
              {make_.load(dice_.pick(storage_.privateRecords)), make_.place(dice_.pick(storage_.records), 1)},
              {},
              kRecordBytes};
    }
    const Expr place = make_.place(dice_.pick(scope_.variables), 1);
    const bool isGeneric = program_.isVersion2 && scope_.function == 0 && dice_.chance(50);
    const Expr other = isGeneric ? outputElement() : make_.place(dice_.pick(scope_.variables), 1);
    if (place.type == other.type && hasAddress(place) && hasAddress(other) && (isGeneric || dice_.chance(20))) {
      return {Kind::PickedStore, {place, other, make_.any(place.type, 1), make_.condition(1)}};
    }
    return update(place, make_.any(place.type, dice_.between(1, 3)));
  }

  bool hasAddress(const Expr& place) const { return program_.views[place.target].hasAddress(); }

  void collective(Block& body) {
    const int index = dice_.between(0, collectives().size() - 1);
    const Expr result = make_.load(declareVariable(program_, scope_, dice_.pick({kUint, kUint, kUlong}), "all"));
    const Stmt call{Kind::Collective, {result, make_.any(result.type, 1)}, {}, index};
    body.push_back(collectives()[index].mayDiverge() ? when(make_.condition(1), {call}) : call);
    body.push_back(updateVariable(result));
  }

  void jump(Block& body, const Context& context) {
    Block jumps;
    if (context.mayBreak) jumps.insert(jumps.end(), 3, {Kind::Break});
    if (context.mayContinue) jumps.insert(jumps.end(), 3, {Kind::Continue});
    for (int label : context.labels) jumps.insert(jumps.end(), 3, {Kind::Goto, {}, {}, label});
    if (context.mayReturn) {
      jumps.push_back({Kind::Return});
      if (scope_.function > 0) jumps.back().exprs = {make_.any(program_.functions[scope_.function].result, 1)};
    }
    Block taken;
    if (jumps.empty() || dice_.chance(50)) taken.push_back(simpleStatement());
    if (!jumps.empty()) taken.push_back(dice_.pick(jumps));
    body.push_back(when(context.converged ? uniformCondition() : make_.condition(1), taken));
  }

  Expr uniformCondition() { return apply("&", {make_.uniform(1), constant(dice_.pick({1, 2, 3}))}); }

  // A jump out of divergent code must not skip a barrier.
  Context diverge(const Context& context) const {
    return context.converged ? Context{.depth = context.depth} : context;
  }

  void loop(Block& body, Context inner) {
    const bool uniform = inner.converged ? dice_.chance(60) : scope_.function == 0 && dice_.chance(20);
    if (!uniform) inner = diverge(inner);
    const auto bound = [&](int low, int high) {
      if (dice_.chance(45)) return constant(dice_.between(low, high));
      return apply("&",
                   {uniform ? make_.uniform(1) : make_.any(kInt, 1), constant(high < 3 ? 1 : dice_.pick({3, 3, 7}))});
    };
    const int view = declareVariable(program_, scope_, dice_.pick({kInt, kInt, kInt, kInt, kShort, kLong}), "i");
    const Expr counter = make_.load(view);
    Expr first = bound(-2, 0);
    Expr last = bound(1, 5);
    const bool down = dice_.chance(20);
    if (down) std::swap(first, last);
    body.push_back(assign(counter, first));
    const Stmt step = assign(counter, apply(down ? "-" : "+", {counter, constant(dice_.pick({1, 1, 1, 2}))}));

    Stmt node{dice_.pick({Kind::For, Kind::For, Kind::For, Kind::For, Kind::While, Kind::While, Kind::DoWhile,
                          Kind::GotoLoop}),
              {apply(down ? dice_.pick({">", ">="}) : dice_.pick({"<", "<="}), {counter, last})}};
    if (node.kind != Kind::GotoLoop) inner.mayBreak = inner.mayContinue = true;
    scope_.counters.push_back(view);
    node.blocks = {block(inner)};
    if (node.kind == Kind::For) {
      node.blocks.push_back({step});
    } else {
      node.blocks[0].insert(node.blocks[0].begin(), step);
    }
    if (node.kind == Kind::GotoLoop) {
      node.number = nextLabel_++;
      node.exprs.push_back(dice_.chance(60) ? constant(0) : uniform ? uniformCondition() : make_.condition(0));
      node.blocks.push_back(block(inner));
    }
    scope_.counters.pop_back();
    body.push_back(node);
  }

  // The nest of two short loops around one read that image filters have.
  void stencil(Block& body) {
    std::vector<Expr> counters;
    for (int d = 0; d < 2; ++d) {
      scope_.counters.push_back(declareVariable(program_, scope_, kInt, "d"));
      counters.push_back(make_.load(scope_.counters.back()));
    }
    Block nest{updateVariable(make_.neighbour(dice_.pick(scope_.inputs)))};
    for (const Expr& counter : counters) {
      const int radius = dice_.between(0, 2);
      const Stmt step = assign(counter, apply("+", {counter, constant(1)}));
      nest = {assign(counter, constant(-radius)),
              {Kind::For, {apply("<=", {counter, constant(radius)})}, {nest, {step}}}};
      scope_.counters.pop_back();
    }
    body.insert(body.end(), nest.begin(), nest.end());
  }

  // Work-items publish values in local memory and read each other's.
  void exchange(Block& body, const Context& inner) {
    const bool counting = dice_.chance(25);
    const int array = counting ? storage_.tally : storage_.tile;
    const Expr own = make_.load(array, make_.localIndex());
    body.push_back(assign(own, make_.any(own.type, 1)));
    body.push_back({Kind::Barrier});
    if (counting) {
      body.push_back(
          when(make_.condition(0), {{Kind::Atomic, {make_.place(array, 1), make_.any(kInt, 1)}, {}, atomic_}}));
      body.push_back({Kind::Barrier});
    }
    const Expr shifted = apply("+", {make_.localIndex(), make_.uniform(0)});
    body.push_back(updateVariable(make_.load(
        array,
        dice_.chance(50) ? shifted : apply("%", {convert(kUint, shifted), constant(program_.views[array].count)}))));
    scope_.readable.push_back(array);
    statement(body, diverge(inner));
    scope_.readable.pop_back();
    body.push_back({Kind::Barrier});
  }

  void statement(Block& body, const Context& context) {
    Context inner = context;
    --inner.depth;
    if (context.converged && program_.isVersion2 && dice_.chance(30)) return collective(body);
    if (context.converged && dice_.chance(35)) return exchange(body, inner);
    const int choice = context.depth > 0 ? dice_.between(0, 99) : dice_.between(65, 99);
    if (choice < 24) {
      const bool uniform = context.converged && dice_.chance(50);
      if (!uniform) inner = diverge(inner);
      body.push_back({Kind::If,
                      {uniform ? uniformCondition() : make_.condition(1)},
                      {block(inner), dice_.chance(45) ? block(inner) : Block()}});
    } else if (choice < 46) {
      loop(body, inner);
    } else if (choice < 52) {
      inner = diverge(inner);
      inner.mayBreak = true;
      Stmt node{Kind::Switch, {apply("&", {make_.any(kInt, 1), constant(3)})}};
      for (int left = dice_.between(2, 4); left > 0; --left) {
        statement(node.blocks.emplace_back(), inner);
        if (dice_.chance(65)) node.blocks.back().push_back({Kind::Break});
      }
      body.push_back(node);
    } else if (choice < 57) {
      inner.labels.push_back(nextLabel_++);
      body.push_back({Kind::Labelled, {}, {block(inner)}, inner.labels.back()});
    } else if (choice < 65 && scope_.function == 0) {
      stencil(body);
    } else if (choice < 74) {
      jump(body, context);
    } else {
      body.push_back(simpleStatement());
    }
  }

  Dice& dice_;
  Program program_;
  Scope scope_;
  Storage storage_{};
  Expressions make_{program_, storage_, scope_, dice_};
  uint64_t layouts_ = 0;  // three bits for each output
  int atomic_ = 0;        // all atomics use one operation, so that their order does not matter
  int nextLabel_ = 1;
};

}  // namespace

Program generate(uint64_t seed) {
  Dice dice(test::Random(seed).next());
  while (true) {
    Program program = Generator(dice, seed).run();
    if (evaluate(program)) return program;
  }
}

}  // namespace cl2cm::generator
