#include <algorithm>
#include <numeric>

#include "common/contract/cl_names.h"
#include "common/contract/message_stream.h"
#include "common/contract/reuse.h"
#include "common/contract/serialization.h"
#include "common/system/settings.h"
#include "tools/observers/observers.h"
#include "tools/replay_case/capture_channel.h"
#include "tools/replay_case/encoding.h"

namespace cl2cm::observers {
namespace {

// The memory behind one block of a case.
struct Region {
  const std::byte* begin = nullptr;
  size_t size = 0;
  const LaunchArg* image = nullptr;

  // Writes a part of it to shared memory, with an image's rows tightly packed.
  void copyTo(int file, uint64_t place, uint64_t offset, uint64_t count) const {
    const char* bytes = reinterpret_cast<const char*>(begin);
    if (!image) return diff::writeAt(file, place, {bytes + offset, count});
    const CpuImage& shape = image->image;
    const uint64_t rowBytes = size / shape.height / shape.depth;
    std::string pixels;
    for (uint64_t at = offset, end = offset + count; at < end;) {
      const uint64_t row = at / rowBytes;
      const uint64_t length = std::min(end, (row + 1) * rowBytes) - at;
      pixels.append(bytes + row / shape.height * shape.slicePitch + row % shape.height * shape.rowPitch + at % rowBytes,
                    length);
      at += length;
      if (at < end && pixels.size() < diff::kWindowBytes) continue;
      diff::writeAt(file, std::exchange(place, place + pixels.size()), pixels);
      pixels.clear();
    }
  }
};

void placeBuffers(const Launch& launch, diff::LaunchCase& captured, std::vector<Region>& regions) {
  std::vector<size_t> order(captured.args.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return launch.args[i].data(); });
  for (const size_t i : order) {
    const LaunchArg& arg = launch.args[i];
    if (!arg.allocation || launch.signature->args[i].kind == ArgKind::Image) continue;
    if (regions.empty() || arg.data() >= regions.back().begin + regions.back().size) regions.push_back({arg.data()});
    captured.args[i].block = regions.size() - 1;
    captured.args[i].offset = arg.data() - regions.back().begin;
    regions.back().size = std::max(regions.back().size, captured.args[i].offset + arg.size);
  }
}

void placeImage(const LaunchArg& arg, diff::CaseArgument& captured, std::vector<Region>& regions) {
  const std::array<uint32_t, 3> extent{static_cast<uint32_t>(arg.image.width), static_cast<uint32_t>(arg.image.height),
                                       static_cast<uint32_t>(arg.image.depth)};
  captured.image = {arg.format.image_channel_order, arg.format.image_channel_data_type, extent};
  captured.size = uint64_t{diff::pixelBytes(captured.image.channelOrder, captured.image.channelType)} * extent[0] *
                  extent[1] * extent[2];
  const auto same = std::ranges::find_if(regions, [&](const Region& region) {
    return region.image && region.begin == arg.data() && region.size == captured.size &&
           region.image->image.width == arg.image.width &&
           region.image->format.image_channel_data_type == captured.image.channelType;
  });
  captured.block = same - regions.begin();
  if (same == regions.end()) regions.push_back({arg.data(), captured.size, &arg});
}

// Everything but the contents of memory, which lies in `regions`.
diff::LaunchCase describe(const Launch& launch, std::vector<Region>& regions) {
  diff::LaunchCase captured{.signature = *launch.signature,
                            .specialization = *launch.specialization,
                            .workDim = launch.workDim,
                            .globalSize = launch.globalSize,
                            .globalOffset = launch.globalOffset};
  // A kernel that can see its group must get the one that was chosen here.
  if (launch.localSizeGiven || launch.signature->observesGroup) {
    std::ranges::copy(launch.localSize, captured.localSize.begin());
  }
  for (size_t i = 0; i < launch.signature->args.size(); ++i) {
    const LaunchArg& arg = launch.args[i];
    captured.args.push_back({.sampler = arg.sampler, .size = arg.size});
    if (launch.signature->args[i].kind == ArgKind::Value) {
      captured.args[i].value.assign(static_cast<const char*>(arg.value), arg.size);
    }
  }
  placeBuffers(launch, captured, regions);
  for (size_t i = 0; i < captured.args.size(); ++i) {
    if (launch.signature->args[i].kind == ArgKind::Image) placeImage(launch.args[i], captured.args[i], regions);
  }
  for (const Region& region : regions) captured.blocks.push_back({region.size});
  captured.guessWrites();
  return captured;
}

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
    diff::LaunchCase captured = describe(launch, regions_);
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
