// A region is a function or the body of a loop. With each cycle in it taken as one part, which is a loop and a region
// of its own, it has no cycles left. A part that is reached in one way stands in line at that branch. Any other, and
// what a loop leaves to, stands after a Block around its dominator, so that work-items meet again as early as they can.
#include "translator/frontend/spirv/flow_graph.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "translator/frontend/switch_flow.h"

namespace cl2cm::frontend {
namespace {

using Kind = Flow::Kind;
using Nodes = std::vector<size_t>;

// Past this depth the larger arm of a branch follows it, instead of standing in it.
constexpr unsigned kMaxArmDepth = 48;
constexpr Target kReturn = 1;

// A node, or a cycle with the node through which it is entered.
struct Part {
  Nodes nodes;
  size_t entry = 0;
  bool isLoop = false;
  Nodes predecessors;  // these three count parts
  size_t dominator = 0;
  Nodes followers;
  size_t weight = 0;  // the nodes of all that it dominates
};

struct Region {
  std::vector<Part> parts;  // each before its successors
  std::unordered_map<size_t, size_t> partOf;

  bool follows(size_t part) const { return parts[part].predecessors.size() > 1 || parts[parts[part].dominator].isLoop; }
};

class GraphStructurer {
 public:
  GraphStructurer(Emitter& emitter, std::vector<GraphNode> nodes) : b_(emitter), nodes_(std::move(nodes)) {}

  Flow run() {
    const size_t start = add({.location = nodes_[0].location, .successors = {0}});
    std::unordered_set<size_t> all;
    for (size_t node = 0; node <= start; ++node) all.insert(node);
    return {.kind = Kind::Block, .first = flowsOf(std::move(all), start), .target = kReturn, .flagName = "returned"};
  }

 private:
  size_t add(GraphNode node) {
    nodes_.push_back(std::move(node));
    return nodes_.size() - 1;
  }

  // The strongly connected components, without the edges back to `entry`, by Tarjan's method.
  Region partition(const std::unordered_set<size_t>& inside, size_t entry) const {
    Region region;
    Nodes stack;
    std::unordered_map<size_t, size_t> depths;
    const std::function<size_t(size_t)> visit = [&](size_t node) {
      const size_t depth = depths[node] = stack.size();
      stack.push_back(node);
      size_t lowest = SIZE_MAX;
      const Nodes& successors = nodes_[node].successors;
      for (auto next = successors.rbegin(); next != successors.rend(); ++next) {
        if (*next != entry && inside.contains(*next))
          lowest = std::min(lowest, depths.contains(*next) ? depths[*next] : visit(*next));
      }
      if (lowest < depth) return lowest;
      region.parts.push_back({{stack.begin() + static_cast<ptrdiff_t>(depth), stack.end()}, node, lowest == depth});
      for (const size_t member : region.parts.back().nodes) depths[member] = SIZE_MAX;
      stack.resize(depth);
      return SIZE_MAX;
    };
    visit(entry);
    std::ranges::reverse(region.parts);
    for (size_t part = 0; part < region.parts.size(); ++part) {
      for (const size_t node : region.parts[part].nodes) region.partOf[node] = part;
    }
    return region;
  }

  // Visits each edge that stays in the region, and may change where it goes.
  template <typename Visitor>
  void forEachEdge(const Region& region, Visitor visit) {
    for (const Part& part : region.parts) {
      for (const size_t from : part.nodes) {
        for (size_t i = 0; i < nodes_[from].successors.size(); ++i) {
          const size_t to = nodes_[from].successors[i];
          if (to == region.parts[0].entry || !region.partOf.contains(to)) continue;
          const size_t instead = visit(from, to);
          nodes_[from].successors[i] = instead;
        }
      }
    }
  }

  // A cycle with several entries gets one, which passes control on to the one that was meant.
  void joinEntries(const Region& region) {
    std::map<size_t, Nodes> entries;
    forEachEdge(region, [&](size_t from, size_t to) {
      const size_t part = region.partOf.at(to);
      if (part != region.partOf.at(from) && std::ranges::count(entries[part], to) == 0) entries[part].push_back(to);
      return to;
    });
    for (const auto& [part, meant] : entries) {
      if (meant.size() == 1) continue;
      const Place choice = b_.allocate(4, 4, "entry");
      const ir::Location location = nodes_[meant[0]].location;
      GraphNode dispatch{location, {}, meant, [&b = b_, choice] { return b.read(choice, ir::Scalar::I32); }};
      for (int64_t i = 1; i < std::ssize(meant); ++i) dispatch.cases.push_back(i);
      const size_t joint = add(std::move(dispatch));
      forEachEdge(region, [&](size_t, size_t to) {
        const int64_t index = std::ranges::find(meant, to) - meant.begin();
        if (index == std::ssize(meant)) return to;
        return add(
            {location, [&b = b_, choice, index] { b.write(choice, b.integer(ir::Scalar::I32, index)); }, {joint}});
      });
    }
  }

  // Optimisers merge the heads of nested loops. Work-items that go round without synchronising must catch up before the
  // others go on, so those rounds become an inner loop again.
  void nestQuietRounds(const Region& region, size_t part) {
    const size_t head = region.parts[part].entry;
    std::unordered_set<size_t> quiet;
    for (Nodes pending{head}; !pending.empty();) {
      const size_t node = pending.back();
      pending.pop_back();
      const auto found = region.partOf.find(node);
      if (found == region.partOf.end() || found->second != part || nodes_[node].synchronizes) continue;
      if (quiet.insert(node).second) std::ranges::copy(nodes_[node].successors, std::back_inserter(pending));
    }
    const auto hasLatch = [&](bool isQuiet) {
      return std::ranges::any_of(region.parts[part].nodes, [&](size_t node) {
        return quiet.contains(node) == isQuiet && std::ranges::count(nodes_[node].successors, head) != 0;
      });
    };
    if (!hasLatch(true) || !hasLatch(false)) return;
    const size_t outer = add({.location = nodes_[head].location, .successors = {head}});
    forEachEdge(region, [&](size_t from, size_t to) { return to == head && !quiet.contains(from) ? outer : to; });
  }

  Region analyse(std::unordered_set<size_t> inside, size_t entry) {
    Region region = partition(inside, entry);
    const auto repartitionAfter = [&](const auto& change) {
      const size_t before = nodes_.size();
      change();
      for (size_t node = before; node < nodes_.size(); ++node) inside.insert(node);
      if (nodes_.size() != before) region = partition(inside, entry);
    };
    repartitionAfter([&] { joinEntries(region); });
    repartitionAfter([&] {
      for (size_t part = 0; part < region.parts.size(); ++part) {
        if (region.parts[part].isLoop) nestQuietRounds(region, part);
      }
    });
    std::vector<Part>& parts = region.parts;
    forEachEdge(region, [&](size_t from, size_t to) {
      const size_t source = region.partOf.at(from);
      Nodes& known = parts[region.partOf.at(to)].predecessors;
      if (source != region.partOf.at(to) && (known.empty() || known.back() != source)) known.push_back(source);
      return to;
    });
    for (size_t part = 1; part < parts.size(); ++part) {
      size_t& common = parts[part].dominator = parts[part].predecessors[0];
      for (size_t other : parts[part].predecessors) {
        while (common != other) (common > other ? common : other) = parts[std::max(common, other)].dominator;
      }
      if (region.follows(part)) parts[common].followers.push_back(part);
    }
    for (size_t part = parts.size(); part-- > 1;)
      parts[parts[part].dominator].weight += parts[part].weight += parts[part].nodes.size();
    return region;
  }

  Flows flowsOf(std::unordered_set<size_t> inside, size_t entry) {
    Flows flows;
    addTree(analyse(std::move(inside), entry), 0, flows);
    return flows;
  }

  // Adds a part with all that it dominates.
  void addTree(const Region& region, std::optional<size_t> part, Flows& flows) {
    while (part) {
      const Nodes& followers = region.parts[*part].followers;
      if (followers.empty()) {
        part = addPart(region, *part, flows);
        continue;
      }
      for (const size_t follower : followers) targets_[region.parts[follower].entry] = nextTarget_++;
      Flows inner;
      addTree(region, addPart(region, *part, inner), inner);
      for (const size_t follower : followers) {
        const size_t entry = region.parts[follower].entry;
        Flow block{.kind = Kind::Block, .location = nodes_[entry].location, .target = targets_[entry]};
        block.first = std::exchange(inner, {});
        (follower == followers.back() ? flows : inner).push_back(std::move(block));
        if (follower != followers.back()) addTree(region, follower, inner);
      }
      part = followers.back();
    }
  }

  // The part that stands in line where control goes to this node, if any.
  static std::optional<size_t> inLine(const Region& region, size_t node) {
    const auto found = region.partOf.find(node);
    if (found == region.partOf.end() || found->second == 0 || region.follows(found->second)) return std::nullopt;
    return found->second;
  }

  // These three give the part that must come next in `flows`, if they have not ended it with a jump.
  std::optional<size_t> addEdge(const Region& region, size_t to, ir::Location location, Flows& flows) {
    const std::optional<size_t> next = inLine(region, to);
    if (!next) flows.push_back({.kind = Kind::Jump, .location = location, .target = targets_.at(to)});
    return next;
  }

  std::optional<size_t> addPart(const Region& region, size_t index, Flows& flows) {
    const Part& part = region.parts[index];
    if (part.isLoop) {
      flows.push_back(loopOf(part));
      return std::nullopt;
    }
    const GraphNode node = nodes_[part.entry];
    if (node.code) flows.push_back({.location = node.location, .code = node.code});
    if (node.successors.empty()) {
      flows.push_back({.kind = Kind::Jump, .location = node.location, .target = kReturn});
    } else if (std::ranges::count(node.successors, node.successors[0]) == std::ssize(node.successors)) {
      return addEdge(region, node.successors[0], node.location, flows);
    } else if (node.cases.empty()) {
      return addBranch(region, node, flows);
    } else {
      flows.push_back(switchOf(region, node));
    }
    return std::nullopt;
  }

  std::optional<size_t> addBranch(const Region& region, const GraphNode& node, Flows& flows) {
    const auto weightOf = [&](size_t arm) {
      const std::optional<size_t> part = inLine(region, node.successors[arm]);
      return part ? region.parts[*part].weight : 0;
    };
    const size_t larger = weightOf(0) >= weightOf(1) ? 0 : 1;
    const bool largerFollows = armDepth_ >= kMaxArmDepth;
    Flow branch{.kind = Kind::If, .location = node.location, .value = node.selector};
    for (const size_t arm : {0, 1}) {
      if (arm != larger || !largerFollows)
        addArm(region, node.successors[arm], node.location, arm == 0 ? branch.first : branch.second);
    }
    flows.push_back(std::move(branch));
    return largerFollows ? addEdge(region, node.successors[larger], node.location, flows) : std::nullopt;
  }

  void addArm(const Region& region, size_t to, ir::Location location, Flows& flows) {
    ++armDepth_;
    addTree(region, addEdge(region, to, location, flows), flows);
    --armDepth_;
  }

  Flow switchOf(const Region& region, const GraphNode& node) {
    Switch choice{.location = node.location, .selector = node.selector, .end = nextTarget_++, .spare = nextTarget_++};
    std::map<size_t, std::vector<SwitchCase>> arms{{node.successors[0], {{.isDefault = true}}}};
    for (size_t i = 0; i < node.cases.size(); ++i)
      arms[node.successors[i + 1]].push_back({.low = node.cases[i], .high = node.cases[i]});
    for (const auto& [to, cases] : arms) {
      for (const SwitchCase& each : cases) {
        choice.cases.push_back(each);
        choice.body.push_back({.kind = Kind::Label});
      }
      addArm(region, to, node.location, choice.body);
      if (choice.body.back().kind != Kind::Jump) choice.body.push_back({.kind = Kind::Jump, .target = choice.end});
    }
    return switchAsTests(b_, std::move(choice));
  }

  Flow loopOf(const Part& part) {
    Flow loop{.kind = Kind::Loop, .location = nodes_[part.entry].location};
    loop.target = nextTarget_++;
    loop.latch = targets_[part.entry] = nextTarget_++;
    loop.first = flowsOf({part.nodes.begin(), part.nodes.end()}, part.entry);
    // Inner loops have taken their own hints by now.
    for (const size_t node : part.nodes) {
      const ir::Unrolling hint = std::exchange(nodes_[node].unrolling, ir::Unrolling::IfItPays);
      if (hint != ir::Unrolling::IfItPays) loop.unrolling = hint;
    }
    return loop;
  }

  Emitter& b_;
  std::vector<GraphNode> nodes_;
  std::unordered_map<size_t, Target> targets_;  // of a jump to a node, from where code is being added
  Target nextTarget_ = kReturn + 1;
  unsigned armDepth_ = 0;
};

}  // namespace

Flow structureGraph(Emitter& emitter, std::vector<GraphNode> nodes) {
  return GraphStructurer(emitter, std::move(nodes)).run();
}

}  // namespace cl2cm::frontend
