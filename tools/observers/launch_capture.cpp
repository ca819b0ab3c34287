#include "common/contract/cl_names.h"
#include "common/contract/message_stream.h"
#include "common/contract/reuse.h"
#include "common/contract/serialization.h"
#include "common/system/settings.h"
#include "tools/observers/launch_description.h"
#include "tools/replay_case/capture_channel.h"
#include "tools/replay_case/encoding.h"

namespace cl2cm::observers {
namespace {

// One launch's connection. See capture_channel.h.
class Handover {
 public:
  explicit Handover(support::Descriptor channel) : channel_(std::move(channel)) {}

  // False if diff does not want the launch.
  bool begin(const Launch& launch, const std::string& backend) {
    const int channel = channel_.get();
    const std::string id = programId(*launch.program);
    if (!sendMessage(channel, launch.signature->name) || !sendMessage(channel, id)) return false;
    const std::optional<std::string> answer = receiveMessage(channel);
    if (!answer) return false;
    if (answer == diff::kWantedWithProgram) {
      sendMessage(channel, encode(selfContained(launch.program->request, launch.program->result)));
    }
    diff::LaunchCase captured = describeLaunch(launch, regions_);
    captured.backend = backend;
    captured.programId = id;
    sendMessage(channel, diff::encodeLaunch(captured));

    const std::optional<std::string> narrowed = receiveMessage(channel);
    if (!narrowed || !(memory_ = diff::receiveDescriptor(channel))) return false;
    captured = diff::decodeLaunch(*narrowed);
    window_ = captured.memoryBytes();
    for (size_t i = 0; i < regions_.size(); ++i) {
      const diff::CaseBlock& block = captured.blocks.at(i);
      regions_[i].copyTo(memory_.get(), block.place + block.begin, block.begin, block.end - block.begin);
    }
    return sendMessage(channel, "");
  }

  void finish(const diff::Outcome& outcome) const {
    sendMessage(channel_.get(), diff::encodeOutcome(outcome));
    while (const std::optional<std::string> message = receiveMessage(channel_.get())) {
      diff::WindowRequest request;
      message->copy(reinterpret_cast<char*>(&request), sizeof request);
      regions_.at(request.block).copyTo(memory_.get(), window_, request.offset, request.size);
      sendMessage(channel_.get(), "");
    }
  }

 private:
  support::Descriptor channel_;
  support::Descriptor memory_;
  std::vector<Region> regions_;
  uint64_t window_ = 0;
};

// Of the launch that this thread is running. A plain pointer needs no destructor at thread exit.
thread_local Handover* openHandover = nullptr;

void warnOfLoss(const std::exception& error) {
  support::warn(std::string("a launch is not compared: ") + error.what());
}

void finishLaunch(const diff::Outcome& outcome) try {
  const std::unique_ptr<Handover> handover(std::exchange(openHandover, nullptr));
  if (handover) handover->finish(outcome);
} catch (const std::exception& error) {
  warnOfLoss(error);
}

class LaunchCapture : public Observer {
 public:
  explicit LaunchCapture(std::string sessionDirectory) : sessionDirectory_(std::move(sessionDirectory)) {}

  void deviceReady(const ObservedDevice& device) override { backend_ = device.backend; }
  bool wantsMemory() const override { return true; }

  void beforeLaunch(const Launch& launch) override try {
    auto handover = std::make_unique<Handover>(diff::connectToDiff(sessionDirectory_));
    if (handover->begin(launch, backend_)) openHandover = handover.release();
  } catch (const std::exception& error) {
    warnOfLoss(error);
  }

  void afterLaunch(const Launch&, Interval time) override { finishLaunch({.nanoseconds = time.end - time.begin}); }

  void completed(const CommandRecord&, Interval, cl_int status) override {
    if (openHandover) finishLaunch({.failure = "failed with " + errorName(status)});
  }

 private:
  std::string sessionDirectory_;
  std::string backend_;
};

}  // namespace

std::unique_ptr<Observer> createLaunchCapture() {
  const std::string directory = support::setting(support::Setting::Session);
  if (directory.empty() || !diff::sessionWantsLaunches(directory)) return nullptr;
  return std::make_unique<LaunchCapture>(directory);
}

}  // namespace cl2cm::observers
