#include "translator/survey/plan_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

#include "translator/analysis/structure.h"

namespace cl2cm::survey {

using namespace ir;
using passes::Remark;

namespace {

// Below this, spills hide behind the other work.
constexpr double kNotableSpillShare = 0.15;

std::string lineOf(const std::string& text, uint32_t number) {
  for (const auto line : std::views::split(text, '\n')) {
    if (--number != 0) continue;
    const std::string_view whole(line.begin(), line.end());
    return std::string(whole.substr(std::min(whole.find_first_not_of(" \t"), whole.size())));
  }
  return "";
}

// Kernels keep their arrays in a scratch area, so a vector that goes to the stack is a spill.
double spillShare(std::string_view assembly) {
  double instructions = 0;
  double spills = 0;
  for (const auto each : std::views::split(assembly, '\n')) {
    const std::string_view line(each.begin(), each.end());
    if (!line.starts_with('\t') || line.starts_with("\t.")) continue;
    ++instructions;
    const auto has = [&](std::string_view text) { return line.find(text) != std::string_view::npos; };
    spills += (has("(%rsp)") && has("mm")) || (has("[sp") && has("\tq"));
  }
  return spills / std::max(instructions, 1.0);
}

// The source line at which the most bytes of values are waiting for a later use.
Location busiestPlace(const Function& function) {
  std::vector<const Instruction*> order;
  std::unordered_map<const Value*, size_t> lastUse;
  walk(*function.body, [&](const Instruction& in) {
    for (const Value* operand : in.operands) lastUse[operand] = order.size();
    order.push_back(&in);
  });
  std::vector<int64_t> freed(order.size());
  int64_t live = 0;
  int64_t most = 0;
  Location place = function.location;
  for (size_t i = 0; i < order.size(); ++i) {
    for (const auto& result : order[i]->results) {
      const int64_t bytes = int64_t{result->type.count()} * bytesOf(result->type.scalar);
      live += bytes;
      freed[std::max(lastUse[result.get()], i)] += bytes;
    }
    live -= freed[i];
    if (live <= most || order[i]->location.line == 0) continue;
    most = live;
    place = order[i]->location;
  }
  return place;
}

std::string planText(const passes::SimdKernel& kernel, bool hasTwoVersions) {
  const passes::Plan& plan = kernel.plan;
  std::string text = fmt::format("gangs of {} x {} work-items", plan.gang.cols, plan.gang.rows);
  if (plan.gang.lanes() == 1) text = "one work-item at a time";
  if (plan.columnMajor) text += ", along y";
  if (plan.divergence == ir::Divergence::OneAtATime) text += ", which take turns where they diverge";
  if (plan.divergence == ir::Divergence::Compacted) text += ", which are packed anew where they diverge";
  if (plan.gangsInStep) text += ", which go through loops in step";
  if (plan.alongLoops) text += ", with lanes along its loops";
  if (plan.alongVectors) text += ", with lanes along its vectors";
  if (plan.grouped) text += fmt::format(", {} to a work-group", plan.gangsPerUnit());
  return text + (hasTwoVersions ? "; an interior and an edge version" : "; one version");
}

}  // namespace

PlanReport describePlan(const passes::SimdKernel& kernel, std::string_view assembly, const SourceReader& readSource) {
  PlanReport report;
  const std::vector<const Instruction*> tests = edgeTestsOf(kernel);
  report.hasTwoVersions = !tests.empty();
  report.plan = planText(kernel, std::ranges::any_of(tests, &Instruction::isInteriorTest));

  std::map<std::tuple<uint32_t, uint32_t, std::string>, std::string> advice;  // by file, line and remark
  for (const Remark& remark : kernel.remarks) {
    if (remark.kind == Remark::Kind::Gather || remark.kind == Remark::Kind::Divergence)
      advice[{remark.location.file, remark.location.line, remark.text}] = remark.advice;
  }
  if (const double share = spillShare(assembly); share >= kNotableSpillShare) {
    const Location place = busiestPlace(kernel.entry());
    const std::string what = fmt::format(
        "spills: {:.0f}% of the kernel's instructions move vectors through the stack, and most values are live here",
        100 * share);
    advice[{place.file, place.line, what}] = "use each value soon after computing it, or give a work-item less to hold";
  }

  std::map<uint32_t, std::string> sources;
  for (const auto& [key, help] : advice) {
    const auto& [file, line, what] = key;
    Hindrance& hindrance = report.hindrances.emplace_back(Hindrance{.what = what, .advice = help});
    if (line == 0 || file >= kernel.module.files.size()) continue;
    if (!sources.contains(file)) sources[file] = readSource(file);
    hindrance.place = fmt::format("{}:{}", kernel.module.files[file], line);
    hindrance.source = lineOf(sources[file], line);
  }
  return report;
}

}  // namespace cl2cm::survey
