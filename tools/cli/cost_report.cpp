#include "tools/cli/cost_report.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "common/system/text.h"

namespace cl2cm::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array kColumns{&ExecutedCost::cycles, &ExecutedCost::messages, &ExecutedCost::bytes};

Json toJson(const ExecutedCost& cost) {
  return {{"cycles", cost.cycles},
          {"messages", cost.messages},
          {"bytes", cost.bytes},
          {"instructions", cost.instructions},
          {"threads", cost.threads}};
}

}  // namespace

std::string costsAsJson(const std::vector<KernelCost>& kernels, const std::string& gpu) {
  Json list = Json::array();
  for (const KernelCost& kernel : kernels) {
    list.push_back({{"name", kernel.name},
                    {"launches", kernel.launches},
                    {"cl2cm", toJson(kernel.ours)},
                    {"intel", kernel.intel ? toJson(*kernel.intel) : Json()}});
  }
  return Json{{"version", 1}, {"gpu", gpu}, {"kernels", list}}.dump(2, ' ', false, Json::error_handler_t::replace) +
         "\n";
}

std::string costsAsTable(const std::vector<KernelCost>& kernels, const std::string& gpu) {
  support::Table rows{{"kernel", "launches", "cycles", "Intel's", "ratio", "messages", "Intel's", "ratio", "bytes",
                       "Intel's", "ratio"}};
  std::array<double, kColumns.size()> logarithms{};
  std::array<int, kColumns.size()> compared{};
  for (const KernelCost& kernel : kernels) {
    std::vector<std::string>& row = rows.emplace_back(std::vector{kernel.name, std::to_string(kernel.launches)});
    for (size_t i = 0; i < kColumns.size(); ++i) {
      const uint64_t ours = kernel.ours.*kColumns[i];
      const uint64_t theirs = kernel.intel.value_or(ExecutedCost()).*kColumns[i];
      row.insert(row.end(), {std::to_string(ours), kernel.intel ? std::to_string(theirs) : "-", "-"});
      if (ours == 0 || theirs == 0) continue;
      const double ratio = static_cast<double>(ours) / static_cast<double>(theirs);
      row.back() = fmt::format("{:.2f}", ratio);
      logarithms[i] += std::log(ratio);
      ++compared[i];
    }
  }
  if (kernels.size() > 1) {
    std::vector<std::string>& row = rows.emplace_back(std::vector<std::string>{"geometric mean", ""});
    for (size_t i = 0; i < kColumns.size(); ++i)
      row.insert(row.end(),
                 {"", "", compared[i] != 0 ? fmt::format("{:.2f}", std::exp(logarithms[i] / compared[i])) : "-"});
  }
  return "Simulated counts for " + gpu + ", not timings, beside those of Intel's OpenCL compiler:\n" +
         support::formatTable(rows);
}

}  // namespace cl2cm::cli
