#include "tools/trace/launch_notes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/contract/reuse.h"
#include "common/contract/serialization.h"
#include "common/system/files.h"
#include "common/system/hash.h"
#include "common/system/text.h"
#include "tools/helpers/surveyor.h"

namespace cl2cm::trace {
namespace {

// A frame number among the arguments makes every launch a new one. Further launches get the variant's note alone.
constexpr size_t kMaxNotesPerVariant = 32;
constexpr size_t kMaxReportedKernels = 5;
constexpr uint64_t kLeastReportedPercent = 5;

std::string notePath(const std::string& directory, uint64_t note) {
  return fmt::format("{}/{:x}.launch", directory, note);
}
std::string programPath(const std::string& directory, const std::string& id) {
  return directory + "/" + id + ".program";
}

survey::Sketch sketchOf(const runtime::Launch& launch) {
  survey::Sketch sketch{launch.workDim, launch.globalSize, launch.globalOffset};
  std::ranges::copy(launch.localSize, sketch.localSize.begin());
  for (size_t i = 0; i < launch.signature->args.size(); ++i) {
    const runtime::LaunchArg& arg = launch.args[i];
    survey::SketchedArgument& sketched =
        sketch.args.emplace_back(survey::SketchedArgument{.size = arg.size, .sampler = arg.sampler});
    if (arg.value) sketched.bytes.assign(static_cast<const char*>(arg.value), arg.size);
    std::ranges::copy(std::array{arg.image.width, arg.image.height, arg.image.depth}, sketched.extent.begin());
    sketched.rowPitch = arg.image.rowPitch;
  }
  return sketch;
}

struct KernelTime {
  std::string name;
  uint64_t nanoseconds = 0;
  std::vector<NamedEvent*> launches;
};

std::vector<KernelTime> slowestFirst(std::vector<ProcessLog>& logs) {
  std::map<std::string, KernelTime> byName;
  for (ProcessLog& log : logs) {
    for (NamedEvent& event : log.events) {
      if (event.kind != EventKind::Launch) continue;
      KernelTime& kernel = byName.try_emplace(event.name, event.name).first->second;
      kernel.nanoseconds += event.duration();
      kernel.launches.push_back(&event);
    }
  }
  std::vector<KernelTime> kernels;
  for (auto& [name, kernel] : byName) kernels.push_back(std::move(kernel));
  std::ranges::sort(kernels, std::greater(), &KernelTime::nanoseconds);
  return kernels;
}

std::string asArguments(const survey::PlanReport& plan) {
  nlohmann::ordered_json json{{"plan", plan.plan}};
  if (plan.interiorShare) json["interior"] = *plan.interiorShare;
  for (const survey::Hindrance& hindrance : plan.hindrances) {
    json["remarks"].push_back(hindrance.place + ": " + hindrance.what +
                              (hindrance.advice.empty() ? "" : "; to improve: " + hindrance.advice));
  }
  const std::string text = json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  return text.substr(1, text.size() - 2) + ",";
}

class Explainer {
 public:
  explicit Explainer(std::string directory) : directory_(std::move(directory)) {}

  std::string explain(const KernelTime& kernel) {
    struct Variant {
      const NamedEvent* launch = nullptr;
      const survey::Answer* reply = nullptr;
      uint64_t nanoseconds = 0;
    };
    std::map<std::string, Variant> variants;  // by plan
    double known = 0;
    double interior = 0;
    for (NamedEvent* launch : kernel.launches) {
      const survey::Answer& reply = replyFor(launch->note);
      Variant& variant = variants.try_emplace(reply.plan.plan, launch, &reply).first->second;
      variant.nanoseconds += launch->duration();
      if (reply.failure.empty()) launch->explanation = asArguments(reply.plan);
      if (!reply.plan.interiorShare) continue;
      const double items = 1.0 * launch->detail[0] * launch->detail[1] * launch->detail[2];
      known += items;
      interior += items * *reply.plan.interiorShare;
    }
    const Variant& main =
        std::ranges::max_element(variants, {}, [](const auto& each) { return each.second.nanoseconds; })->second;
    if (!main.reply->failure.empty()) return "  no report: " + main.reply->failure + "\n";
    const survey::PlanReport& plan = main.reply->plan;
    const std::array<uint32_t, 3>& local = main.launch->localSize;
    const std::string share = known > 0 ? fmt::format("{:.1f}% of the gangs", 100 * interior / known)
                                        : "its share depends on the contents of memory";
    return survey::formatPlan(plan, local[0] != 0 ? fmt::to_string(fmt::join(local, ",")) : "not given, and not needed",
                              plan.hasTwoVersions ? share : "");
  }

  bool countsSpills = true;

 private:
  const survey::Answer& replyFor(uint64_t note) {
    const auto [entry, isNew] = replies_.try_emplace(note);
    if (!isNew) return entry->second;
    try {
      survey::Inquiry request = survey::decodeInquiry(support::readFile(notePath(directory_, note)).value_or(""));
      request.countsSpills = countsSpills;
      const auto program =
          decode<BuildRequest>(support::readFile(programPath(directory_, request.programId)).value_or(""));
      entry->second = surveyor_.ask(std::move(request), program);
    } catch (const DecodeError&) {
      entry->second.failure = "the host left no description of the launch";
    }
    return entry->second;
  }

  std::string directory_;
  helpers::Surveyor surveyor_;
  std::map<uint64_t, survey::Answer> replies_;
};

}  // namespace

uint64_t LaunchNotes::add(const runtime::Launch& launch, const std::string& backend) try {
  const runtime::BuiltProgram& program = *launch.program;
  survey::Inquiry request{.question = survey::Question::Plan,
                          .programId = program.key,
                          .kernel = launch.signature->name,
                          .specialization = encode(*launch.specialization),
                          .backend = backend,
                          .rival = launch.rival};
  const uint64_t variant = support::hash64(survey::encodeInquiry(request));
  const std::lock_guard lock(mutex_);
  std::set<uint64_t>& notes = notes_[variant];
  request.launch = sketchOf(launch);
  if (const uint64_t note = support::hash64(survey::encodeInquiry(request)); notes.contains(note)) return note;
  if (notes.size() >= kMaxNotesPerVariant) request.launch = {};
  const std::string bytes = survey::encodeInquiry(request);
  const uint64_t note = support::hash64(bytes);
  if (programs_.insert(program.key).second) {
    support::writeFileAtomically(programPath(directory_, program.key),
                                 encode(selfContained(program.request, program.result)));
  }
  if (notes.insert(note).second) support::writeFileAtomically(notePath(directory_, note), bytes);
  return note;
} catch (const std::exception&) {
  return 0;  // the event log warns of a full disk
}

std::string explainLaunches(const std::string& directory, std::vector<ProcessLog>& logs, bool explainsAll,
                            bool reports) {
  const std::vector<KernelTime> kernels = slowestFirst(logs);
  uint64_t total = 0;
  for (const KernelTime& kernel : kernels) total += kernel.nanoseconds;
  Explainer explainer(directory);
  std::string text;
  for (size_t i = 0; i < kernels.size(); ++i) {
    const KernelTime& kernel = kernels[i];
    const bool matters =
        i == 0 || (i < kMaxReportedKernels && 100 * kernel.nanoseconds >= kLeastReportedPercent * total);
    if (!matters && !explainsAll) break;
    explainer.countsSpills = matters && reports;
    const std::string explanation = explainer.explain(kernel);
    if (!matters || !reports) continue;
    text += fmt::format("kernel {}: {} in {}, {:.1f}% of the kernels' time\n{}", kernel.name,
                        support::formatDuration(kernel.nanoseconds),
                        support::counted(kernel.launches.size(), "launch", "launches"),
                        100.0 * kernel.nanoseconds / std::max<uint64_t>(total, 1), explanation);
  }
  return text;
}

}  // namespace cl2cm::trace
