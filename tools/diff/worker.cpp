#include "tools/diff/worker.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>

#include <fmt/format.h>
#include "common/contract/message_stream.h"
#include "common/replay_case/encoding.h"
#include "common/system/installation.h"
#include "common/system/text.h"

namespace cl2cm::diff {
namespace {

// Each further one would cost a restart, a build and perhaps the whole time limit.
constexpr unsigned kMaxLossesInARow = 3;
constexpr std::chrono::milliseconds kLeastStartTime = std::chrono::seconds(60);

}  // namespace

Worker::Worker(WorkerOptions options) : options_(std::move(options)) {
  try {
    start();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(options_.label + " " + error.what());
  }
}

void Worker::start() {
  process_.emplace(std::vector{support::installedPath("lib/cl2cm/cl2cm-worker"), scratch_.path()}, options_.environment,
                   options_.showErrors ? STDERR_FILENO : -1);
  const auto timeLimit = std::max(options_.timeLimit, kLeastStartTime);
  const timeval sendLimit{std::chrono::ceil<std::chrono::seconds>(timeLimit).count(), 0};
  setsockopt(process_->channel(), SOL_SOCKET, SO_SNDTIMEO, &sendLimit, sizeof sendLimit);
  const auto name = receiveMessage(process_->channel(), timeLimit);
  const auto failure = name ? receiveMessage(process_->channel(), timeLimit) : std::nullopt;
  if (!failure) throw std::runtime_error(explainLoss());
  if (!failure->empty()) {
    process_.reset();
    throw std::runtime_error(*failure);
  }
  name_ = *name;
}

std::string Worker::explainLoss() {
  const bool timedOut = errno == ETIMEDOUT || errno == EAGAIN;
  const support::ProcessResult end = process_->stop();
  process_.reset();
  if (!timedOut) return "crashed: it " + end.describe();
  return fmt::format("gave no answer within {:g} s", options_.timeLimit.count() / 1e3);
}

Outcome Worker::run(const LaunchCase& launch) {
  unsigned& losses = lossesInARow_[launch.signature.name];
  Outcome outcome;
  try {
    if (losses == kMaxLossesInARow) throw std::runtime_error("was not tried again after repeated crashes or hangs");
    ++losses;
    if (!process_) start();
    std::optional<Outcome> answer;
    if (sendCase(process_->channel(), launch)) answer = receiveOutcome(process_->channel(), options_.timeLimit);
    if (!answer) throw std::runtime_error(explainLoss());
    if (answer->failure.empty() && !answer->fits(launch)) throw std::runtime_error("gave a malformed answer");
    losses = 0;
    outcome = std::move(*answer);
  } catch (const std::exception& error) {
    process_.reset();
    outcome.failure = error.what();
  }
  if (!outcome.failure.empty()) outcome.failure = options_.label + " " + outcome.failure;
  return outcome;
}

}  // namespace cl2cm::diff
