#include "translator/cm/printing/roll_statements.h"

#include <algorithm>
#include <map>
#include <utility>

namespace cl2cm::cm {
namespace {

using Kind = Expression::Kind;
using CounterAt = std::function<std::string(unsigned)>;

// Shorter runs, such as the nine taps of a stencil, read better as they are.
constexpr size_t kFewestIterations = 4;
constexpr size_t kFewestStatements = 12;
constexpr size_t kLongestPeriod = 32;
// These two keep what a counter computes within an int.
constexpr uint64_t kLargestNumber = 99'999'999;
constexpr int64_t kMaxFirstCount = 16;

// Operands come first, so a statement's first node is the variable that it declares or assigns.
void collectNodes(Expression& expression, std::vector<Expression*>& nodes) {
  if (expression.kind == Kind::Call) nodes.push_back(&expression);
  for (Expression& operand : expression.operands) collectNodes(operand, nodes);
  if (expression.kind != Kind::Call) nodes.push_back(&expression);
}

void collectNodes(Statement& statement, std::vector<Expression*>& nodes) {
  for (Expression& expression : statement.head) collectNodes(expression, nodes);
  for (Statements* block : {&statement.body, &statement.otherwise}) {
    for (Statement& nested : *block) collectNodes(nested, nodes);
  }
}

std::optional<int64_t> numberIn(const Expression* node) {
  return node->kind == Kind::Number && node->literal <= kLargestNumber ? node->literal : std::nullopt;
}

class Roller {
 public:
  Roller(Statements& statements, const CounterAt& counterAt, unsigned depth) : counterAt_(counterAt), depth_(depth) {
    for (Statement& statement : statements) collectNodes(statement, lines_.emplace_back(&statement).nodes);
    raiseFilledBlocks();
    std::map<std::string_view, size_t> declaredAt;
    for (size_t here = 0; here < lines_.size(); ++here) {
      if (lines_[here].declares()) declaredAt[lines_[here].name()] = here;
      for (const Expression* node : lines_[here].nodes) {
        if (const auto found = declaredAt.find(node->spelling); found != declaredAt.end())
          lines_[found->second].lastUse = here;
      }
    }
  }

  Statements roll() && {
    roll(0, lines_.size());
    return std::move(rolled_);
  }

 private:
  struct Line {
    explicit Line(Statement* own) : statement(own) {}
    Statement* statement;
    std::vector<Expression*> nodes;
    size_t lastUse = 0;  // the line that last names what this one declares

    bool isPlain() const { return statement->kind == Statement::Kind::Plain; }
    bool declares() const { return isPlain() && !statement->prefix.empty(); }
    const std::string& name() const { return nodes[0]->spelling; }
  };

  struct Run {
    size_t first = 0;
    size_t period = 0;
    size_t count = 0;
  };

  // The declaration of a block that many statements fill would stand in the middle of their first iteration.
  void raiseFilledBlocks() {
    std::map<std::string_view, size_t> counts;
    for (const Line& line : lines_) {
      if (line.isPlain()) ++counts[line.name()];
    }
    for (auto line = lines_.begin(); line != lines_.end(); ++line) {
      if (!line->declares() || line->statement->head[0].kind != Kind::Word) continue;
      if (counts[line->name()] <= kFewestIterations + 1) continue;
      size_t fills = 0;
      for (auto other = line; other != lines_.end() && other->isPlain() && fills <= kFewestIterations + 1; ++other)
        fills += other->name() == line->name() ? 1 : 0;
      if (fills <= kFewestIterations + 1) continue;
      auto first = line;
      while (first != lines_.begin() && first->statement->comments.empty() && first[-1].isPlain()) --first;
      std::swap(first->statement->comments, line->statement->comments);
      std::rotate(first, line, line + 1);
    }
  }

  void roll(size_t first, size_t end) {
    while (first < end) {
      Run run = longestRun(first, end);
      if (run.count == 0) {
        Statement& statement = rolled_.emplace_back(std::move(*lines_[first++].statement));
        for (Statements* block : {&statement.body, &statement.otherwise})
          *block = Roller(*block, counterAt_, depth_).roll();
        continue;
      }
      // What breaks a pattern is mostly its start, as in a sum without a first addition. So align with the end.
      while (iterations(run.first + 1, run.period, end) == run.count) ++run.first;
      roll(first, run.first);
      addLoop(run);
      first = run.first + run.period * run.count;
    }
  }

  Run longestRun(size_t first, size_t end) const {
    Run best;
    for (size_t period = 1; period <= kLongestPeriod && first + period * kFewestIterations <= end; ++period) {
      const size_t count = iterations(first, period, end);
      const bool isLong = count >= kFewestIterations && (depth_ > 0 || count * period >= kFewestStatements);
      // A multiple of the true period may reach a little further.
      if (isLong && count * period > (best.count + 1) * best.period) best = {first, period, count};
    }
    return best;
  }

  size_t iterations(size_t first, size_t period, size_t end) const {
    size_t count = 1;
    while (first + (count + 1) * period <= end && repeats(first, period, count)) ++count;
    return count;
  }

  int64_t stepOf(size_t line, size_t period, size_t node) const {
    return numberIn(lines_[line + period].nodes[node]).value_or(0) - numberIn(lines_[line].nodes[node]).value_or(0);
  }

  // Whether iteration `k` does what the first does, with each number `k` steps further and its own temporaries.
  bool repeats(size_t first, size_t period, size_t k) const {
    std::map<std::string_view, std::string_view> renamed;
    for (size_t i = first; i < first + period; ++i) {
      const Line& model = lines_[i];
      const Line& line = lines_[i + k * period];
      const std::vector<std::string>& comments = line.statement->comments;
      if (!model.isPlain() || !line.isPlain() || model.nodes.size() != line.nodes.size() ||
          (!comments.empty() && comments != model.statement->comments))
        return false;
      const bool isTemporary = model.declares() && model.lastUse < first + period;
      if (line.declares() != isTemporary) return false;
      if (isTemporary) {
        if (model.statement->prefix != line.statement->prefix || line.lastUse >= first + (k + 1) * period) return false;
        renamed[model.name()] = line.name();
      }
      for (size_t n = 0; n < model.nodes.size(); ++n) {
        const Expression& original = *model.nodes[n];
        const Expression& node = *line.nodes[n];
        if (node.kind != original.kind || node.operands.size() != original.operands.size()) return false;
        if (const std::optional<int64_t> start = numberIn(&original)) {
          if (node.type != original.type || numberIn(&node) != *start + static_cast<int64_t>(k) * stepOf(i, period, n))
            return false;
        } else if (const auto own = renamed.find(original.spelling);
                   node.spelling !=
                   (own != renamed.end() && node.kind != Kind::Member ? own->second : original.spelling)) {
          return false;
        }
      }
    }
    return true;
  }

  // The counter runs through the first number that steps by one, unless that would make another start below zero.
  int64_t firstCount(const Run& run) const {
    std::optional<int64_t> first;
    int64_t limit = kMaxFirstCount;
    for (size_t i = run.first; i < run.first + run.period; ++i) {
      for (size_t n = 0; n < lines_[i].nodes.size(); ++n) {
        const int64_t step = stepOf(i, run.period, n);
        const int64_t start = numberIn(lines_[i].nodes[n]).value_or(0);
        if (step == 1 && !first) first = start;
        if (step > 0) limit = std::min(limit, start / step);
      }
    }
    return std::min(first.value_or(0), limit);
  }

  void addLoop(const Run& run) {
    const int64_t first = firstCount(run);
    const std::string counter = counterAt_(depth_);
    const size_t begin = rolled_.size();
    const ir::Location location = lines_[run.first].statement->location;
    std::vector<std::string> comments = std::exchange(lines_[run.first].statement->comments, {});
    Statements body;
    for (size_t i = run.first; i < run.first + run.period; ++i) {
      const Line& line = lines_[i];
      if (line.declares() && line.lastUse >= run.first + run.period)
        rolled_.push_back({.prefix = std::exchange(line.statement->prefix, ""), .head = {word(line.name())}});
      for (size_t n = 0; n < line.nodes.size(); ++n) {
        const int64_t step = stepOf(i, run.period, n);
        if (step == 0) continue;
        Expression& node = *line.nodes[n];
        const Expression varying = stepping(counter, numberIn(&node).value_or(0) - step * first, step);
        node = node.type == CType::Int ? varying : cast(varying, node.type, {});
      }
      body.push_back(std::move(*line.statement));
    }
    const int64_t end = first + static_cast<int64_t>(run.count);
    rolled_.push_back(unrolledLoop(counter, first, end, Roller(body, counterAt_, depth_ + 1).roll()));
    rolled_.back().location = location;
    rolled_[begin].comments = std::move(comments);
  }

  const CounterAt& counterAt_;
  unsigned depth_;
  std::vector<Line> lines_;
  Statements rolled_;
};

}  // namespace

void rollStatements(Statements& statements, const CounterAt& counterAt) {
  statements = Roller(statements, counterAt, 0).roll();
}

}  // namespace cl2cm::cm
