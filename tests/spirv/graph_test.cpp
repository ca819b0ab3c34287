// Control flow that no structured source would give.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "tests/spirv/assembly.h"
#include "tests/support/device.h"
#include "tests/support/random.h"

namespace cl2cm::test {
namespace {

using std::to_string;

constexpr uint32_t kItems = 70;
constexpr uint32_t kSteps = 40;
constexpr uint32_t kConstants = 64;

// Each block mixes its number into a hash, whose bits pick the successor. All leave for the last block after kSteps.
using Graph = std::vector<std::vector<size_t>>;

Graph randomGraph(Random& random) {
  Graph graph(random.between(2, 12));
  for (size_t block = 0; block < graph.size(); ++block) {
    // Reaching the next block keeps each one after its dominators, as SPIR-V requires.
    graph[block] = {block + 1};
    for (int64_t more = random.chance(20) ? 3 : random.between(0, 1); more > 0; --more)
      graph[block].push_back(random.between(1, std::ssize(graph)));
  }
  return graph;
}

uint32_t walk(const Graph& graph, uint32_t hash) {
  for (size_t block = 0, step = 0; block < graph.size(); ++step) {
    hash = hash * 33 + (hash >> 7) + block;
    block = step >= kSteps ? block + 1 : graph[block][(hash >> 3) % graph[block].size()];
  }
  return hash;
}

std::string constants() {
  std::string text;
  for (uint32_t i = 0; i < kConstants; ++i) text += "%c" + to_string(i) + " = OpConstant %uint " + to_string(i) + "\n";
  return text;
}

std::string replaceAll(std::string text, char mark, const std::string& by) {
  for (size_t at = 0; (at = text.find(mark, at)) != std::string::npos; at += by.size()) text.replace(at, 1, by);
  return text;
}

std::string phis(const Graph& graph, size_t block) {
  std::string hashes = block == 0 ? " %id %start" : "";
  std::string steps = block == 0 ? " %c0 %start" : "";
  for (size_t from = 0; from < graph.size(); ++from) {
    if (std::ranges::count(graph[from], block) == 0) continue;
    hashes += replaceAll(" %hash@ %b@", '@', to_string(from));
    steps += replaceAll(" %step@ %b@", '@', to_string(from));
  }
  return "%b@ = OpLabel\n%h@ = OpPhi %uint" + hashes + "\n%s@ = OpPhi %uint" + steps + "\n";
}

std::string branch(const std::vector<size_t>& successors) {
  const auto label = [&](size_t i) { return " %b" + to_string(successors[i]); };
  if (successors.size() == 1) return "OpBranch" + label(0);
  if (successors.size() == 2)
    return "%first@ = OpIEqual %bool %way@ %c0\nOpBranchConditional %first@" + label(0) + label(1);
  return "OpSwitch %way@" + label(0) + " 1" + label(1) + " 2" + label(2) + " 3" + label(3);
}

std::string moduleOf(const Graph& graph) {
  std::string text = std::string(kKernelStart) + "OpBranch %b0\n";
  for (size_t block = 0; block < graph.size(); ++block) {
    text += replaceAll(phis(graph, block) + R"(
      %times@ = OpIMul %uint %h@ %c33
      %high@ = OpShiftRightLogical %uint %h@ %c7
      %sum@ = OpIAdd %uint %times@ %high@
      %hash@ = OpIAdd %uint %sum@ %c@
      %step@ = OpIAdd %uint %s@ %c1
      %bits@ = OpShiftRightLogical %uint %hash@ %c3
      %any@ = OpUMod %uint %bits@ %c)" +
                           to_string(graph[block].size()) + R"(
      %goes@ = OpULessThan %bool %s@ %c)" +
                           to_string(kSteps) + R"(
      %way@ = OpSelect %uint %goes@ %any@ %c0
    )" + branch(graph[block]) +
                           "\n",
                       '@', to_string(block));
  }
  // The first block's value crosses the whole graph without a phi.
  text +=
      replaceAll(phis(graph, graph.size()) + "%both = OpBitwiseXor %uint %h@ %times0\n", '@', to_string(graph.size()));
  return assemble({.declarations = constants(), .functions = text + "OpStore %mine %both\nOpReturn\nOpFunctionEnd"});
}

TEST(Graph, AnyControlFlowGivesTheSameValues) {
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  for (uint64_t seed = 0; seed < sampleCount(backendName() == "cpu" ? 60 : 3); ++seed) {
    Random random(seed);
    const Graph graph = randomGraph(random);
    const Memory out = device.buffer(std::vector<uint32_t>(kItems));
    device.run(device.build(moduleOf(graph)), "k", {kItems}, {}, {out});
    std::vector<uint32_t> expected;
    for (uint32_t id = 0; id < kItems; ++id) expected.push_back(walk(graph, id) ^ id * 33);
    ASSERT_EQ(device.read<uint32_t>(out), expected) << "seed " << seed;
  }
}

// for (round = 0; round < 3; ++round) { while (spins % 8 != id % 8) ++spins; ++spins; exchange through barriers },
// after an optimiser has merged the heads of both loops.
TEST(Graph, WorkItemsMeetAtTheBarrierOfALoopWhoseHeadIsShared) {
  const std::string module = assemble(
      {.declarations = constants() + "%order = OpConstant %uint 0x210\n", .functions = std::string(kKernelStart) + R"(
    %mirror = OpISub %uint %c63 %id
    %other = OpInBoundsPtrAccessChain %global %out %mirror
    OpBranch %head
    %head = OpLabel
    %round = OpPhi %uint %c0 %start %round %head %nextRound %body
    %spins = OpPhi %uint %c0 %start %nextSpins %head %nextSpins %body
    %nextSpins = OpIAdd %uint %spins %c1
    %differs = OpBitwiseXor %uint %spins %id
    %low = OpBitwiseAnd %uint %differs %c7
    %waits = OpINotEqual %bool %low %c0
    OpBranchConditional %waits %head %body
    %body = OpLabel
    %theirs = OpLoad %uint %other
    OpControlBarrier %c2 %c2 %order
    %sum = OpIAdd %uint %theirs %spins
    OpStore %mine %sum
    OpControlBarrier %c2 %c2 %order
    %nextRound = OpIAdd %uint %round %c1
    %again = OpULessThan %bool %nextRound %c3
    OpBranchConditional %again %head %end
    %end = OpLabel
    OpReturn
    OpFunctionEnd)"});
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  std::vector<uint32_t> expected(64);
  std::iota(expected.begin(), expected.end(), 100);
  const Memory out = device.buffer(expected);
  device.run(device.build(module), "k", {64}, {64}, {out});
  for (uint32_t round = 0; round < 3; ++round) {
    std::ranges::reverse(expected);
    for (uint32_t id = 0; id < 64; ++id) expected[id] += round * 8 + id % 8;
  }
  EXPECT_EQ(device.read<uint32_t>(out), expected);
}

}  // namespace
}  // namespace cl2cm::test
