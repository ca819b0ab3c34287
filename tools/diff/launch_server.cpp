#include "tools/diff/launch_server.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "common/contract/message_stream.h"
#include "common/contract/serialization.h"
#include "tools/replay_case/capture_channel.h"
#include "tools/replay_case/encoding.h"

namespace cl2cm::diff {
namespace {

constexpr std::chrono::milliseconds kProgressInterval{200};

bool matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

struct HostGone {};

std::string receiveFromHost(int channel) {
  std::optional<std::string> message = receiveMessage(channel);
  if (!message) throw HostGone{};
  return std::move(*message);
}

// Reads a result that stays in the host, a window at a time.
class HostResult {
 public:
  HostResult(int channel, const LaunchCase& launch, const std::atomic<bool>* interrupted)
      : channel_(channel),
        blocks_(launch.blocks),
        window_(launch.memory->data() + launch.memoryBytes()),
        interrupted_(interrupted) {}

  std::string_view operator()(size_t block, uint64_t offset, uint64_t size) {
    if (size > kWindowBytes) {
      joined_.clear();
      for (uint64_t at = 0; at < size; at += kWindowBytes) {
        joined_ += (*this)(block, offset + at, std::min(kWindowBytes, size - at));
      }
      return joined_;
    }
    if (block != held_.block || offset < held_.offset || offset + size > held_.offset + held_.size) {
      if (interrupted_ && *interrupted_) throw HostGone{};
      held_ = {block, offset, std::min(kWindowBytes, blocks_[block].end - offset)};
      sendMessage(channel_, {reinterpret_cast<const char*>(&held_), sizeof held_});
      receiveFromHost(channel_);
    }
    return {window_ + (offset - held_.offset), size};
  }

 private:
  int channel_;
  std::vector<CaseBlock> blocks_;
  const char* window_;
  const std::atomic<bool>* interrupted_;
  WindowRequest held_;
  std::string joined_;
};

}  // namespace

bool LaunchFilter::selects(const std::string& kernel) const {
  return kernels.empty() ||
         std::ranges::any_of(kernels, [&](const std::string& pattern) { return matches(pattern, kernel); });
}

SavedCase DiffOptions::prepare(LaunchCase launch, uint64_t number,
                               const std::optional<survey::KernelTraits>& traits) const {
  for (const TypeOverride& rule : types) {
    for (ArgInfo& arg : launch.signature.args) {
      if (arg.kind != ArgKind::GlobalBuffer || !matches(rule.kernel, launch.signature.name)) continue;
      if (!matches(rule.arg, arg.name)) continue;
      arg.canonicalTypeName = rule.type + "*";
      arg.fields.clear();
    }
  }
  const Tolerance allowed = tolerance.applyTo(deriveTolerance(launch, traits));
  return {.launch = std::move(launch), .number = number, .tolerance = allowed};
}

LaunchServer::LaunchServer(const std::string& sessionDirectory, const References& references, Report& report,
                           DiffOptions options)
    : listener_(listenForLaunches(sessionDirectory)),
      report_(report),
      options_(std::move(options)),
      facts_(options_.recorder.interrupted),
      judge_(references, report),
      recorder_(report, options_.recorder) {}

void LaunchServer::start() {
  thread_ = std::thread([this] {
    serve();
    done_ = true;
  });
}

void LaunchServer::stopListening() { shutdown(listener_.get(), SHUT_RDWR); }

uint64_t LaunchServer::finish() {
  if (!thread_.joinable()) return launches_;
  stopListening();
  thread_.join();
  if (lastProgress_) support::writeAll(STDERR_FILENO, "\r\033[K");
  return launches_;
}

void LaunchServer::serve() {
  for (;;) {
    const support::Descriptor channel(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!channel && (errno == EINTR || errno == ECONNABORTED)) continue;
    if (!channel) return;
    if (isInterrupted()) continue;
    const uint64_t before = launches_;
    try {
      take(channel.get());
    } catch (const HostGone&) {
      report_.missed += launches_ - before;
    } catch (const std::exception& error) {
      report_.missed += launches_ - before;
      report_.addProblem(std::string("cannot take a launch: ") + error.what());
    }
    showProgress();
  }
}

bool LaunchServer::wants(const KernelKey& kernel) const {
  const LaunchFilter& filter = options_.filter;
  if (launches_ < filter.firstLaunch || launches_ > filter.lastLaunch) return false;
  const auto seen = report_.kernels.find(kernel);
  return (seen == report_.kernels.end() || seen->second.total() < filter.perKernel) && filter.selects(kernel.name);
}

void LaunchServer::take(int channel) {
  const KernelKey kernel{receiveFromHost(channel), receiveFromHost(channel)};
  ++launches_;
  if (!wants(kernel)) {
    ++report_.skipped;
    return;
  }
  std::shared_ptr<const BuildRequest>& program = programs_[kernel.programId];
  sendMessage(channel, program ? kWanted : kWantedWithProgram);
  if (!program) program = std::make_shared<BuildRequest>(decode<BuildRequest>(receiveFromHost(channel)));
  LaunchCase launch = decodeLaunch(receiveFromHost(channel));
  launch.program = program;
  const std::optional<survey::KernelTraits>& traits = facts_.traits(launch);
  // The analysis is the compiler's own, so each kernel's first launch is compared whole.
  const std::optional<std::vector<CaseBlock>> touched = facts_.touchedBlocks(launch);
  const bool isWhole = options_.runsEditedCm || !report_.kernels.contains(kernel);
  for (size_t i = 0; touched && i < touched->size(); ++i) {
    if (!isWhole) launch.blocks[i] = (*touched)[i];
    launch.blocks[i].expectsWrites = (*touched)[i].expectsWrites;
  }
  launch.layOut();
  launch.memory = memory_;
  memory_->reserve(launch.memoryBytes() + kWindowBytes);
  sendMessage(channel, encodeLaunch(launch));
  sendDescriptor(channel, memory_->descriptor());
  receiveFromHost(channel);  // the input is complete

  const std::optional<std::string> answer = receiveMessage(channel);
  Outcome actual = answer ? decodeOutcome(*answer) : Outcome{"was cut short, as the host ended or crashed"};
  if (!actual.failure.empty()) actual.failure = "the launch " + actual.failure;
  actual.fetch = HostResult(channel, launch, options_.recorder.interrupted);

  SavedCase saved = options_.prepare(std::move(launch), launches_, traits);
  Finding finding = judge_.judge(saved, actual);
  if (isInterrupted()) throw HostGone{};
  if (touched && isWhole && !finding.differences.empty()) narrowForSaving(saved, *touched, actual, finding);
  recorder_.record(saved, actual, std::move(finding));
}

void LaunchServer::narrowForSaving(SavedCase& saved, const std::vector<CaseBlock>& touched, const Outcome& actual,
                                   const Finding& finding) {
  LaunchCase narrow = saved.launch;
  bool isSmaller = false;
  for (size_t i = 0; i < touched.size(); ++i) {
    narrow.blocks[i].begin = touched[i].begin;
    narrow.blocks[i].end = touched[i].end;
    isSmaller |= touched[i].end - touched[i].begin < touched[i].size;
  }
  if (!isSmaller) return;
  const std::vector<Difference> within = compare(narrow, actual, saved.expected, saved.tolerance);
  if (std::ranges::equal(within, finding.differences, {}, &Difference::count, &Difference::count)) {
    saved.launch = std::move(narrow);
  } else {
    facts_.distrust(saved.launch);
  }
}

void LaunchServer::showProgress() {
  const auto now = std::chrono::steady_clock::now();
  if ((lastProgress_ && now - *lastProgress_ < kProgressInterval) || !isatty(STDERR_FILENO)) return;
  lastProgress_ = now;
  support::writeAll(STDERR_FILENO, fmt::format("\r\033[Kcl2cm diff: launch {}, {} agree, {} differ\r", launches_,
                                               report_.count(Verdict::Agrees), report_.count(Verdict::Differs)));
}

}  // namespace cl2cm::diff
