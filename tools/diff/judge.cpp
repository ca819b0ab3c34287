#include "tools/diff/judge.h"

#include <fnmatch.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include <fmt/format.h>
#include "common/contract/message_stream.h"
#include "common/replay_case/capture_channel.h"
#include "common/replay_case/encoding.h"

namespace cl2cm::diff {
namespace {

constexpr unsigned kRepeatsOnDifference = 4;
constexpr std::chrono::milliseconds kProgressInterval{200};

bool matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

}  // namespace

Finding judgeOutcomes(const SavedCase& saved, const Outcome& actual) {
  const std::string& failure = actual.failure.empty() ? saved.expected.failure : actual.failure;
  if (!failure.empty()) return {saved.number, Verdict::NotCompared, failure};
  std::vector<Difference> differences = compare(saved.launch, actual, saved.expected, saved.tolerance);
  return {saved.number, differences.empty() ? Verdict::Agrees : Verdict::Differs, "", std::move(differences)};
}

Judge::Judge(const std::string& sessionDirectory, Worker& reference, Report& report, JudgeOptions options)
    : listener_(listenForLaunches(sessionDirectory)),
      reference_(reference),
      report_(report),
      options_(std::move(options)),
      recorder_(report, options_.recorder) {}

void Judge::start() {
  thread_ = std::thread([this] { serve(); });
}

uint64_t Judge::finish() {
  if (!thread_.joinable()) return launches_;
  shutdown(listener_.get(), SHUT_RDWR);
  thread_.join();
  if (lastProgress_) support::writeAll(STDERR_FILENO, "\r\033[K");
  return launches_;
}

void Judge::serve() {
  for (;;) {
    const support::Descriptor channel(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!channel && (errno == EINTR || errno == ECONNABORTED)) continue;
    if (!channel) return;
    try {
      take(channel.get());
    } catch (const std::exception& error) {
      ++report_.missed;
      const std::string problem = std::string("cannot take a launch: ") + error.what();
      if (std::ranges::count(report_.problems, problem) == 0) report_.problems.push_back(problem);
    }
    showProgress();
  }
}

bool Judge::wants(const std::string& kernel) const {
  if (launches_ < options_.firstLaunch || launches_ > options_.lastLaunch) return false;
  const auto seen = report_.kernels.find(kernel);
  if (seen != report_.kernels.end() && seen->second.total() >= options_.perKernel) return false;
  return options_.kernels.empty() ||
         std::ranges::any_of(options_.kernels, [&](const std::string& pattern) { return matches(pattern, kernel); });
}

void Judge::applyTypes(KernelSignature& signature) const {
  for (const TypeOverride& rule : options_.types) {
    for (ArgInfo& arg : signature.args) {
      if (arg.kind == ArgKind::GlobalBuffer && matches(rule.kernel, signature.name) && matches(rule.arg, arg.name)) {
        arg.canonicalTypeName = rule.type + "*";
        arg.fields.clear();
      }
    }
  }
}

void Judge::take(int channel) {
  const std::optional<std::string> kernel = receiveMessage(channel);
  if (!kernel) return;
  ++launches_;
  if (!wants(*kernel)) {
    ++report_.skipped;
    return;
  }
  sendMessage(channel, kWanted);
  std::optional<LaunchCase> launch = receiveCase(channel);
  if (!launch) {
    ++report_.missed;
    return;
  }
  Outcome actual = receiveOutcome(channel).value_or(Outcome{"was cut short, as the host ended or crashed"});
  if (actual.failure.empty() && !actual.fits(*launch)) actual.failure = "gave a malformed result";
  if (!actual.failure.empty()) actual.failure = "the launch " + actual.failure;

  SavedCase saved{std::move(*launch), launches_, reference_.name(), {}, report_.tolerance};
  applyTypes(saved.launch.signature);
  saved.expected = reference_.run(saved.launch);
  Finding finding = judgeOutcomes(saved, actual);
  if (finding.verdict != Verdict::NotCompared && referenceVaries(saved, finding.verdict == Verdict::Differs)) {
    finding.verdict = Verdict::ReferenceVaries;
    finding.reason = "the reference gives different results from the same input: a race, or uninitialised memory";
  }
  recorder_.record(saved, actual, std::move(finding));
}

// A kernel's first launch is repeated once, and one that differs several times. A race does not show every time, so
// once it has, no difference in that kernel proves anything.
bool Judge::referenceVaries(const SavedCase& saved, bool differs) {
  const std::string& kernel = saved.launch.signature.name;
  if (differs && varyingKernels_.contains(kernel)) return true;
  const auto seen = report_.kernels.find(kernel);
  unsigned repeats = seen == report_.kernels.end() ? 1 : 0;
  if (differs) {
    const bool isEarly = seen == report_.kernels.end() || seen->second.count(Verdict::Differs) < options_.recorder.keep;
    repeats = isEarly ? kRepeatsOnDifference : 1;
  }
  for (unsigned i = 0; i < repeats; ++i) {
    const Outcome again = reference_.run(saved.launch);
    if (!again.failure.empty()) return false;
    if (compare(saved.launch, again, saved.expected, saved.tolerance).empty()) continue;
    varyingKernels_.insert(kernel);
    return true;
  }
  return false;
}

void Judge::showProgress() {
  const auto now = std::chrono::steady_clock::now();
  if ((lastProgress_ && now - *lastProgress_ < kProgressInterval) || !isatty(STDERR_FILENO)) return;
  lastProgress_ = now;
  support::writeAll(STDERR_FILENO, fmt::format("\r\033[Kcl2cm diff: launch {}, {} agree, {} differ\r", launches_,
                                               report_.count(Verdict::Agrees), report_.count(Verdict::Differs)));
}

}  // namespace cl2cm::diff
