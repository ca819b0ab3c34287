#include "translator/gpu/gpu_cost.h"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <cmath>
#include <map>

namespace cl2cm::toolchain {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr unsigned kRegisterBytes = 32;

bool contains(std::string_view text, std::string_view part) { return text.find(part) != npos; }

unsigned numberAfter(std::string_view line, std::string_view marker) {
  unsigned value = 0;
  const size_t at = line.find(marker);
  for (size_t i = at + marker.size(); at != npos && i < line.size() && std::isdigit(line[i]) != 0; ++i) {
    value = 10 * value + (line[i] - '0');
  }
  return value;
}

// The operation of an instruction line, after its predicate.
std::string_view operation(std::string_view line) {
  if (line.starts_with('(')) line.remove_prefix(std::min(line.find(' '), line.size()));
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  return line.substr(0, line.find(' '));
}

// The assembly's comments give each block's successors. Those of a subroutine's return are not part of any loop.
class FlowGraph {
 public:
  void addBlock(std::string_view line) {
    std::vector<unsigned>& successors = successors_[numberAfter(line, "// B")];
    if (contains(line, "EXIT")) return;
    for (size_t at = line.find('B', line.find("Succs:")); at != npos; at = line.find('B', at + 1)) {
      successors.push_back(numberAfter(line.substr(at), "B"));
    }
  }

  // Removes blocks without predecessors until none is left, or only loops.
  bool hasLoop() const {
    std::map<unsigned, unsigned> predecessors;
    for (const auto& [block, successors] : successors_) {
      for (const unsigned next : successors) ++predecessors[next];
    }
    std::vector<unsigned> free;
    for (const auto& [block, successors] : successors_) {
      if (!predecessors.contains(block)) free.push_back(block);
    }
    for (size_t i = 0; i < free.size(); ++i) {
      for (const unsigned next : successors_.at(free[i])) {
        if (--predecessors[next] == 0 && successors_.contains(next)) free.push_back(next);
      }
    }
    return free.size() < successors_.size();
  }

 private:
  std::map<unsigned, std::vector<unsigned>> successors_;
};

const Assembly& assemblyOf(const GpuBinary& binary, const std::string& kernel) {
  const auto found = binary.assemblies.find(kernel);
  if (found == binary.assemblies.end()) {
    throw ToolchainError("the compiler left no assembly of " + kernel + " to count");
  }
  return found->second;
}

std::string formatCost(const GpuCost& cost) {
  return fmt::format(" | {:5.0f} {:7.2f} {:7.3f} {:4} {:5}", cost.workItems, cost.instructionsPerItem(),
                     cost.messagesPerItem(), cost.registers, cost.spillBytes);
}

}  // namespace

GpuCost countAssembly(std::string_view assembly, double workItems) {
  GpuCost cost{.workItems = workItems};
  FlowGraph graph;
  std::bitset<128> registers;
  for (size_t end; (end = assembly.find('\n')) != npos; assembly.remove_prefix(end + 1)) {
    const std::string_view line = assembly.substr(0, end);
    if (line.starts_with("//.spill size")) cost.spillBytes = numberAfter(line, "size ");
    if (line.starts_with("// B") && contains(line, "Succs:")) graph.addBlock(line);
    if (line.starts_with("//.declare") && contains(line, "rf=r") && contains(line, " (r")) {
      const unsigned first = numberAfter(line, " (r");
      const unsigned count = (numberAfter(line, "size=") + kRegisterBytes - 1) / kRegisterBytes;
      for (unsigned i = first; i < first + count && i < registers.size(); ++i) registers.set(i);
    }
    if (!line.starts_with(' ') && !line.starts_with('(')) continue;
    const std::string_view op = operation(line);
    if (op.empty() || op.starts_with("//") || op == "nop" || op == "sync.nop" || op == "illegal") continue;
    ++cost.instructions;
    const bool isControl = contains(line, "EOT") || contains(line, "fence") || contains(line, "barrier");
    if (op.starts_with("send") && !isControl) ++cost.messages;
  }
  cost.registers = registers.count();
  cost.hasLoop = graph.hasLoop();
  return cost;
}

GpuCost cmCost(const CmSource& source, const CmContract& contract, const GpuTarget& target, const GpuBinary& whole) {
  const auto [x, y, z] = contract.unitSize;
  const double items = contract.lanes != 0 ? contract.lanes : 1.0 * x * y * z / contract.threadsPerGroup;
  const GpuCost all = countAssembly(assemblyOf(whole, contract.kernel).text, items);
  const std::string edge = contract.kernel + "_edge";
  const auto mentions = [&](const std::string& word) { return contains(source.text, word); };
  if (std::ranges::none_of(std::array<std::string, 6>{edge, "First<", "Window<", "Corner<", "Clamped", "PartialBlock<"},
                           mentions))
    return all;
  const GpuBinary interior =
      compileForGpu({source.name, source.text, {contract}}, target, {.wantsAssembly = true, .emptied = edge});
  GpuCost cost = countAssembly(assemblyOf(interior, contract.kernel).text, items);
  cost.registers = all.registers;
  cost.spillBytes = all.spillBytes;
  return cost;
}

std::optional<GpuCost> openClCost(const Assemblies& program, const std::string& kernel) {
  const auto found = program.find(kernel);
  if (found == program.end() || found->second.simdWidth == 0) return std::nullopt;
  return countAssembly(found->second.text, found->second.simdWidth);
}

std::string formatCostReport(const std::vector<CostRow>& rows, const GpuTarget& target) {
  int width = 6;
  for (const CostRow& row : rows) width = std::max(width, static_cast<int>(std::min<size_t>(row.kernel.size(), 60)));
  const bool compares = std::ranges::any_of(rows, [](const CostRow& row) { return row.openCl.has_value(); });
  constexpr const char* kColumns = " | items   instr    msgs regs spill";
  std::string text = "Static counts for " + std::string(target.name) +
                     ", not timings. instr and msgs are per work-item on the interior path, items per thread.\n";
  text += fmt::format("{:{}} | {:32}", "", width, "CM") +
          (compares ? fmt::format(" | {:32} | CM / OpenCL", "Intel's OpenCL compiler") : "");
  text += fmt::format("\n{:{}}", "kernel", width) + kColumns +
          (compares ? kColumns + std::string(" | instr  msgs") : "") + "\n";
  double instructionLogs = 0;
  double messageLogs = 0;
  int comparable = 0;
  for (const CostRow& row : rows) {
    text +=
        fmt::format("{:{}.60}", row.kernel, width) + formatCost(row.cm) + (row.openCl ? formatCost(*row.openCl) : "");
    if (row.isComparable()) {
      const double instructions = row.cm.instructionsPerItem() / row.openCl->instructionsPerItem();
      const double messages =
          row.cm.messages * row.openCl->messages == 0 ? 1 : row.cm.messagesPerItem() / row.openCl->messagesPerItem();
      text += fmt::format(" | {:5.2f} {:5.2f}", instructions, messages);
      instructionLogs += std::log(instructions);
      messageLogs += std::log(messages);
      ++comparable;
    } else if (row.openCl) {
      text += " | loops: not comparable";
    } else if (row.cm.hasLoop) {
      text += " | a loop's body counts once";
    }
    text += "\n";
  }
  if (comparable > 1) {
    text +=
        fmt::format("Geometric mean over {} comparable kernels: {:.2f} of the instructions, {:.2f} of the messages\n",
                    comparable, std::exp(instructionLogs / comparable), std::exp(messageLogs / comparable));
  }
  return text;
}

}  // namespace cl2cm::toolchain
