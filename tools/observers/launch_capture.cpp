#include <algorithm>
#include <numeric>

#include "common/contract/message_stream.h"
#include "common/contract/reuse.h"
#include "common/replay_case/capture_channel.h"
#include "common/replay_case/encoding.h"
#include "common/system/settings.h"
#include "tools/observers/observers.h"

namespace cl2cm::observers {
namespace {

// The memory behind one block of a case.
struct Region {
  const std::byte* begin = nullptr;
  size_t size = 0;
  const LaunchArg* image = nullptr;

  std::string contents() const {
    const char* bytes = reinterpret_cast<const char*>(begin);
    if (!image) return {bytes, size};
    const CpuImage& shape = image->image;
    const size_t rowBytes = size / shape.height / shape.depth;
    std::string pixels;
    pixels.reserve(size);
    for (int64_t z = 0; z < shape.depth; ++z) {
      for (int64_t y = 0; y < shape.height; ++y) {
        pixels.append(bytes + z * shape.slicePitch + y * shape.rowPitch, rowBytes);
      }
    }
    return pixels;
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
  return captured;
}

// The connection of the launch that this thread is running. A plain integer needs no destructor at thread exit.
thread_local int openChannel = -1;

void finishLaunch(const diff::Outcome& outcome) {
  const support::Descriptor channel(std::exchange(openChannel, -1));
  if (diff::sendOutcome(channel.get(), outcome)) receiveMessage(channel.get());
}

class LaunchCapture : public Observer {
 public:
  explicit LaunchCapture(std::string sessionDirectory) : sessionDirectory_(std::move(sessionDirectory)) {}

  void deviceReady(const ObservedDevice& device) override { backend_ = device.backend; }
  bool wantsMemory() const override { return true; }

  void beforeLaunch(const Launch& launch) override {
    support::Descriptor channel = diff::connectToDiff(sessionDirectory_);
    if (!sendMessage(channel.get(), launch.signature->name) || receiveMessage(channel.get()) != diff::kWanted) return;
    std::vector<Region> regions;
    diff::LaunchCase captured = describe(launch, regions);
    captured.backend = backend_;
    captured.program = selfContained(launch.program->request, launch.program->result);
    for (const Region& region : regions) captured.blocks.push_back(region.contents());
    if (diff::sendCase(channel.get(), captured)) openChannel = channel.release();
  }

  void afterLaunch(const Launch& launch, Interval time) override {
    if (openChannel < 0) return;
    std::vector<Region> regions;
    const diff::LaunchCase captured = describe(launch, regions);
    diff::Outcome outcome{.nanoseconds = time.end - time.begin};
    for (size_t i = 0; i < regions.size(); ++i) {
      outcome.blocks.push_back(captured.mayWriteBlock(i) ? regions[i].contents() : "");
    }
    finishLaunch(outcome);
  }

  void completed(const CommandRecord&, Interval, cl_int status) override {
    if (openChannel >= 0) finishLaunch({.failure = "failed with OpenCL error " + std::to_string(status)});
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
