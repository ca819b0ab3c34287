#include "tools/diff/worker.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "common/contract/message_stream.h"
#include "common/contract/serialization.h"
#include "common/system/installation.h"
#include "tools/replay_case/capture_channel.h"
#include "tools/replay_case/encoding.h"

namespace cl2cm::diff {
namespace {

// Each further one would cost a restart, a build and perhaps the whole time limit.
constexpr unsigned kMaxLossesInARow = 3;
constexpr std::chrono::milliseconds kLeastStartTime = std::chrono::seconds(60);
constexpr size_t kMaxQuotedBytes = 300;

}  // namespace

Worker::Worker(WorkerOptions options)
    : options_(std::move(options)),
      errors_(open(scratch_.file("errors").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) {
  try {
    start();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(options_.label + " " + error.what());
  }
}

void Worker::start() {
  knownPrograms_.clear();
  process_.emplace(std::vector{support::installedPath("lib/cl2cm/cl2cm-worker"), scratch_.path()}, options_.environment,
                   options_.showErrors ? STDERR_FILENO : errors_.get());
  const auto timeLimit = std::max(options_.timeLimit, kLeastStartTime);
  const timeval sendLimit{std::chrono::ceil<std::chrono::seconds>(timeLimit).count(), 0};
  setsockopt(process_->channel(), SOL_SOCKET, SO_SNDTIMEO, &sendLimit, sizeof sendLimit);
  name_ = receive(timeLimit);
  if (const std::string failure = receive(timeLimit); !failure.empty()) {
    process_.reset();
    throw std::runtime_error(failure + lastWords());
  }
}

std::string Worker::lastWords() const {
  std::string text = support::readFile(scratch_.file("errors")).value_or("");
  text.erase(text.find_last_not_of('\n') + 1);
  return text.empty() ? "" : "\nits last message: " + text.substr(text.rfind('\n') + 1, kMaxQuotedBytes);
}

std::string Worker::receive(std::chrono::milliseconds timeLimit) try {
  return process_->receive(timeLimit, options_.interrupted);
} catch (const std::runtime_error& error) {
  throw std::runtime_error(error.what() + lastWords());
}

Outcome Worker::exchange(const LaunchCase& launch, const SharedMemory& results) {
  std::ignore = ftruncate(errors_.get(), 0);
  if (!process_) start();
  const int channel = process_->channel();
  // If one of these fails, the missing answer tells why.
  sendMessage(channel, knownPrograms_.insert(launch.programId).second ? encode(*launch.program) : "");
  sendMessage(channel, encodeLaunch(launch));
  sendDescriptor(channel, launch.memory->descriptor());
  sendDescriptor(channel, results.descriptor());
  const std::string answer = receive(options_.timeLimit);
  if (answer.empty()) throw std::runtime_error(receive(options_.timeLimit));
  Outcome outcome = decodeOutcome(answer);
  if (outcome.failure.empty() && outcome.changed.size() != launch.blocks.size()) {
    throw std::runtime_error("gave a malformed answer");
  }
  return outcome;
}

Outcome Worker::run(const LaunchCase& launch, std::shared_ptr<SharedMemory> results) {
  unsigned& losses = lossesInARow_[launch.programId + launch.signature.name];
  if (!results) results = results_;
  Outcome outcome;
  if (losses == kMaxLossesInARow) {
    outcome.failure = "was not tried again after repeated crashes or hangs";
  } else {
    try {
      results->reserve(launch.memoryBytes());
      outcome = exchange(launch, *results);
      losses = 0;
    } catch (const std::exception& error) {
      ++losses;
      process_.reset();
      outcome.failure = error.what();
    }
  }
  if (!outcome.failure.empty()) outcome.failure = options_.label + " " + outcome.failure;
  outcome.memory = std::move(results);
  return outcome;
}

}  // namespace cl2cm::diff
