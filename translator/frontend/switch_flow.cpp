#include "translator/frontend/switch_flow.h"

#include <algorithm>
#include <memory>

namespace cl2cm::frontend {
namespace {

using ir::Op;
using ir::Scalar;
using ir::Value;
using Kind = Flow::Kind;
using Cases = std::vector<SwitchCase>;
using SharedValue = std::shared_ptr<Value*>;

constexpr size_t kMaxTestsInARow = 16;
constexpr size_t kTestsPerHalf = 8;

// The statements from some adjacent labels to the next label.
struct Section {
  Cases cases;
  Flows body;
};

// Sections that fall through into each other.
using Chain = std::vector<Section>;

Value* matches(Emitter& b, Value* selector, const Cases& cases) {
  Value* any = nullptr;
  for (const SwitchCase& label : cases) {
    if (label.isDefault) continue;
    const auto width = static_cast<int64_t>(static_cast<uint64_t>(label.high) - static_cast<uint64_t>(label.low));
    Value* match = width == 0 ? b.binary(Op::Eq, selector, label.low)
                              : b.binary(Op::ULe, b.binary(Op::Sub, selector, label.low), width);
    any = any == nullptr ? match : b.binary(Op::Or, any, match);
  }
  return any == nullptr ? b.boolean(false) : any;
}

bool hasDefault(const Cases& cases) { return std::ranges::any_of(cases, &SwitchCase::isDefault); }

// The index of the entry that matches, or else of the default, or else of the last.
Value* findEntry(Emitter& b, Value* selector, const std::vector<Cases>& entries) {
  const auto last = static_cast<int64_t>(entries.size()) - 1;
  const int64_t fallback = std::min<int64_t>(std::ranges::find_if(entries, hasDefault) - entries.begin(), last);
  Value* entry = b.integer(Scalar::I32, fallback);
  for (int64_t i = 0; i <= last; ++i) {
    if (i != fallback) entry = b.select(matches(b, selector, entries[i]), b.integer(Scalar::I32, i), entry);
  }
  return entry;
}

Flows chainBody(Emitter& b, const SharedValue& selector, Chain chain, const Switch& statement) {
  if (chain.size() == 1) return std::move(chain[0].body);
  std::vector<Cases> entries;
  for (const Section& section : chain) entries.push_back(section.cases);
  const auto entry = std::make_shared<Value*>();
  Flow block{.kind = Kind::Block, .location = statement.location, .target = statement.spare};
  block.first.push_back(
      {.location = statement.location, .code = [=, &b] { *entry = findEntry(b, *selector, entries); }});
  for (int64_t i = 0; i + 1 < std::ssize(chain); ++i) {
    block.first.push_back({.kind = Kind::If,
                           .location = statement.location,
                           .value = [=, &b] { return b.binary(Op::SLe, *entry, i); },
                           .first = std::move(chain[i].body)});
  }
  std::ranges::move(chain.back().body, std::back_inserter(block.first));
  Flows flows;
  flows.push_back(std::move(block));
  return flows;
}

// A chain behind its test, and the span of its labels.
struct Test {
  Flow flow;
  int64_t low = 0;
  int64_t high = 0;
};

// Halves the tests, which are sorted, so that a gang skips most of those that none of its lanes would pass.
void addByHalves(Emitter& b, const SharedValue& selector, std::span<Test> tests, Flows& flows) {
  size_t middle = tests.size() / 2;
  const auto straddles = [&](const Test& test) { return test.high >= tests[middle].low; };
  while (middle < tests.size() && std::ranges::any_of(tests.first(middle), straddles)) ++middle;
  if (tests.size() <= kTestsPerHalf || middle > tests.size() * 3 / 4) {
    for (Test& test : tests) flows.push_back(std::move(test.flow));
    return;
  }
  Flow halves{.kind = Kind::If, .location = tests[0].flow.location, .value = [=, &b, pivot = tests[middle].low] {
                return b.binary(Op::SLt, *selector, pivot);
              }};
  addByHalves(b, selector, tests.first(middle), halves.first);
  addByHalves(b, selector, tests.subspan(middle), halves.second);
  flows.push_back(std::move(halves));
}

void addTests(Emitter& b, const SharedValue& selector, std::vector<Test> tests, Flows& flows) {
  // These labels compare alike in every type that a selector may have.
  const auto isPlain = [](const Test& test) {
    return test.low >= 0 && test.low <= test.high && test.high <= INT32_MAX;
  };
  if (tests.size() > kMaxTestsInARow && std::ranges::all_of(tests, isPlain)) {
    std::ranges::sort(tests, {}, &Test::low);
    return addByHalves(b, selector, tests, flows);
  }
  for (Test& test : tests) flows.push_back(std::move(test.flow));
}

Flow blockFor(const Switch& statement) {
  return {.kind = Kind::Block, .location = statement.location, .target = statement.end, .flagName = "matched"};
}

}  // namespace

Flow switchAsTests(Emitter& b, Switch statement) {
  const auto selector = std::make_shared<Value*>();
  Flow block = blockFor(statement);
  block.first.push_back({.location = statement.location, .code = [=, of = statement.selector] { *selector = of(); }});

  statement.body.push_back({.kind = Kind::Jump, .location = statement.location, .target = statement.end});
  std::vector<Chain> chains;
  auto nextCase = statement.cases.begin();
  for (Flow& flow : statement.body) {
    if (flow.kind == Kind::Declare) {
      block.first.push_back(std::move(flow));
    } else if (flow.kind == Kind::Label) {
      const Flows* previous = chains.empty() ? nullptr : &chains.back().back().body;
      if (previous == nullptr || (!previous->empty() && previous->back().kind == Kind::Jump)) {
        chains.emplace_back(1);
      } else if (!previous->empty()) {
        chains.back().emplace_back();
      }
      chains.back().back().cases.push_back(*nextCase++);
    } else if (!chains.empty()) {
      chains.back().back().body.push_back(std::move(flow));
    }
  }

  // Every chain ends in a jump, so the one with the default can go last and needs no test.
  Flows otherwise;
  std::vector<Test> tests;
  for (Chain& chain : chains) {
    Cases cases;
    for (const Section& section : chain) cases.insert(cases.end(), section.cases.begin(), section.cases.end());
    Flows body = chainBody(b, selector, std::move(chain), statement);
    if (hasDefault(cases)) {
      otherwise = std::move(body);
      continue;
    }
    Flow test{.kind = Kind::If,
              .location = statement.location,
              .value = [=, &b] { return matches(b, *selector, cases); },
              .first = std::move(body)};
    tests.push_back({std::move(test), std::ranges::min(cases, {}, &SwitchCase::low).low,
                     std::ranges::max(cases, {}, &SwitchCase::high).high});
  }
  addTests(b, selector, std::move(tests), block.first);
  std::ranges::move(otherwise, std::back_inserter(block.first));
  return block;
}

Flow switchAsJump(Emitter& b, Switch statement) {
  if (!hasDefault(statement.cases)) {
    statement.cases.push_back({.label = statement.spare, .isDefault = true});
    statement.body.push_back({.kind = Kind::Label, .location = statement.location, .target = statement.spare});
  }
  Flow dispatch{.kind = Kind::Dispatch, .location = statement.location};
  std::vector<Cases> entries;
  for (const SwitchCase& label : statement.cases) {
    dispatch.choices.push_back(label.label);
    entries.push_back({label});
  }
  dispatch.value = [&b, entries, selector = statement.selector] { return findEntry(b, selector(), entries); };
  Flow block = blockFor(statement);
  block.first.push_back(std::move(dispatch));
  std::ranges::move(statement.body, std::back_inserter(block.first));
  return block;
}

}  // namespace cl2cm::frontend
