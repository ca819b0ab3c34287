#include <nlohmann/json.hpp>

#include "tools/diff/report.h"

namespace cl2cm::diff {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kReportVersion = 1;

template <typename Counter>
Json countsOf(const Counter& counter) {
  return {{"agree", counter.count(Verdict::Agrees)},
          {"differ", counter.count(Verdict::Differs)},
          {"referenceVaries", counter.count(Verdict::ReferenceVaries)},
          {"notCompared", counter.count(Verdict::NotCompared)}};
}

// The two values are text, as JSON numbers hold neither NaN nor every 64-bit integer.
Json toJson(const Difference& difference) {
  Json json = {{"argument", difference.arg},      {"name", difference.argName},
               {"type", difference.type},         {"first", difference.place()},
               {"position", difference.position}, {"actual", difference.actual},
               {"expected", difference.expected}, {"count", difference.count},
               {"total", difference.total},       {"maxAbsoluteError", difference.maxAbsolute}};
  if (difference.isFloat) {
    json["maxUlpError"] = difference.maxUlp;
    json["allowedAbsoluteError"] = difference.allowedAbsolute;
  }
  return json;
}

Json toJson(const Finding& finding) {
  Json json = {{"launch", finding.launch}, {"verdict", verdictName(finding.verdict)}, {"differences", Json::array()}};
  for (const Difference& difference : finding.differences) json["differences"].push_back(toJson(difference));
  if (!finding.reason.empty()) json["reason"] = finding.reason;
  if (!finding.outlier.empty()) json["outlier"] = finding.outlier;
  if (!finding.casePath.empty()) json["case"] = finding.casePath;
  return json;
}

Json toJson(const Tolerance& tolerance) {
  return {{"ulp", tolerance.ulp},
          {"abs", tolerance.absolute ? Json(*tolerance.absolute) : Json()},
          {"levels", tolerance.levels},
          {"int", tolerance.integer},
          {"basis", tolerance.basis}};
}

Json toJson(const KernelReport& kernel) {
  Json json = {{"name", kernel.name},
               {"program", kernel.programNumber},
               {"options", kernel.program->units[0].options},
               {"tolerance", toJson(kernel.tolerance)},
               {"notes", kernel.notes},
               {"launches", countsOf(kernel)},
               {"seconds", kernel.nanoseconds / 1e9},
               {"referenceSeconds", kernel.referenceNanoseconds / 1e9},
               {"speedUp", kernel.nanoseconds ? Json(1.0 * kernel.referenceNanoseconds / kernel.nanoseconds) : Json()},
               {"findings", Json::array()}};
  for (const Finding& finding : kernel.findings) json["findings"].push_back(toJson(finding));
  return json;
}

}  // namespace

std::string formatJson(const Report& report) {
  Json json = {{"version", kReportVersion},     {"exitStatus", report.exitStatus()},
               {"command", report.command},     {"backend", report.backend},
               {"reference", report.reference}, {"tolerance", toJson(report.tolerance)},
               {"launches", countsOf(report)},  {"leftOut", report.skipped},
               {"problems", report.problems},   {"kernels", Json::array()}};
  for (const KernelReport* kernel : report.sortedKernels()) json["kernels"].push_back(toJson(*kernel));
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace cl2cm::diff
