#include "runtime_shim/core/transfer_command.h"

#include "runtime_shim/core/platform.h"

namespace cl2cm::runtime {
namespace {

Spot prepare(const TransferEnd& place, const Extent& extent, bool overwrites) {
  Backing* backing = place.backing();
  if (backing) backing->prepare(bytesIn(extent), overwrites);
  return {backing ? &backing->allocation : nullptr, place.box.data};
}

bool mayBeOnDevice(const Spot& spot) { return spot.allocation && spot.allocation->deviceState.load(); }

bool isOneRun(const TransferEnd& place, const Extent& extent) {
  return bytesIn(extent) > 0 && place.box.span(extent) == bytesIn(extent);
}

bool liesIn(const TransferEnd& place, const Allocation& allocation) {
  return place.backing() && &place.backing()->allocation == &allocation;
}

class CopyCommand final : public TransferCommand {
 public:
  CopyCommand(ComputeDevice& device, TransferEnd target, TransferEnd source, const Extent& extent)
      : device_(device), target_(std::move(target)), source_(std::move(source)), extent_(extent) {}
  std::unique_ptr<TransferCommand> clone() const override { return std::make_unique<CopyCommand>(*this); }

  void run(Interval&) override {
    const Spot source = prepare(source_, extent_, false);
    const Spot target = prepare(target_, extent_, true);
    if ((mayBeOnDevice(source) || mayBeOnDevice(target)) && isOneRun(source_, extent_) && isOneRun(target_, extent_) &&
        device_.backend().copyOnDevice(target, source, bytesIn(extent_))) {
      return;
    }
    if (source.allocation) device_.syncToHost(*source.allocation, false);
    if (target.allocation) device_.syncToHost(*target.allocation, true);
    copyBox(device_.pool(), target_.box, source_.box, extent_);
  }

  std::optional<Demand> demand() const override { return transferDemand(device_.pool(), extent_); }
  void listTouchedBytes(std::vector<ByteRange>& ranges) const override {
    ranges.push_back({source_.box.data, source_.box.span(extent_), false});
    ranges.push_back({target_.box.data, target_.box.span(extent_), true});
  }
  bool mayUse(const Allocation& allocation) const override {
    return liesIn(source_, allocation) || liesIn(target_, allocation);
  }

  void describe(CommandRecord& record) const override {
    if (!target_.backing()) record.transfer = describeRange(source_, extent_, true);
    if (!source_.backing()) record.transfer = describeRange(target_, extent_, false);
  }

 private:
  ComputeDevice& device_;
  TransferEnd target_;
  TransferEnd source_;
  Extent extent_;
};

class FillCommand final : public TransferCommand {
 public:
  FillCommand(ComputeDevice& device, TransferEnd target, const Extent& extent, std::span<const std::byte> pattern)
      : device_(device), target_(std::move(target)), extent_(extent), pattern_(pattern.begin(), pattern.end()) {}
  std::unique_ptr<TransferCommand> clone() const override { return std::make_unique<FillCommand>(*this); }

  void run(Interval&) override {
    const Spot target = prepare(target_, extent_, true);
    if (mayBeOnDevice(target)) {
      if (isOneRun(target_, extent_) && device_.backend().fillOnDevice(target, bytesIn(extent_), pattern_)) return;
      device_.syncToHost(*target.allocation, true);
    }
    fillBox(device_.pool(), target_.box, extent_, pattern_);
  }

  std::optional<Demand> demand() const override { return transferDemand(device_.pool(), extent_); }
  void listTouchedBytes(std::vector<ByteRange>& ranges) const override {
    ranges.push_back({target_.box.data, target_.box.span(extent_), true});
  }
  bool mayUse(const Allocation& allocation) const override { return liesIn(target_, allocation); }

 private:
  ComputeDevice& device_;
  TransferEnd target_;
  Extent extent_;
  std::vector<std::byte> pattern_;
};

class HostAccessCommand final : public Command {
 public:
  HostAccessCommand(TransferEnd place, const Transfer& range, bool hostWrites)
      : place_(std::move(place)), range_(range), hostWrites_(hostWrites) {}

  void run(Interval&) override {
    Backing* backing = place_.backing();
    if (!backing) return;
    backing->prepare(range_.size);
    backing->syncToHost(hostWrites_);
  }
  void describe(CommandRecord& record) const override { record.transfer = range_; }

 private:
  TransferEnd place_;
  Transfer range_;
  bool hostWrites_;
};

}  // namespace

Transfer describeRange(const TransferEnd& place, const Extent& extent, bool toHost) {
  if (!place.backing()) return {};
  const Allocation& allocation = place.backing()->allocation;
  return {&allocation, static_cast<size_t>(place.box.data - allocation.data), place.box.span(extent), toHost};
}

std::unique_ptr<TransferCommand> copyCommand(const Context& context, TransferEnd target, TransferEnd source,
                                             const Extent& extent) {
  return std::make_unique<CopyCommand>(context.device, std::move(target), std::move(source), extent);
}

std::unique_ptr<TransferCommand> fillCommand(const Context& context, TransferEnd target, const Extent& extent,
                                             std::span<const std::byte> pattern) {
  return std::make_unique<FillCommand>(context.device, std::move(target), extent, pattern);
}

std::unique_ptr<Command> hostAccessCommand(TransferEnd place, const Transfer& range, bool hostWrites) {
  return std::make_unique<HostAccessCommand>(std::move(place), range, hostWrites);
}

}  // namespace cl2cm::runtime
