#include "runtime_shim/core/transfer_command.h"

#include "runtime_shim/core/platform.h"

namespace cl2cm::runtime {
namespace {

void bringToHost(const TransferEnd& place, const Extent& extent, bool overwrites) {
  Backing* backing = place.backing();
  if (!backing) return;
  backing->prepare(bytesIn(extent), overwrites);
  backing->syncToHost(overwrites);
}

bool liesIn(const TransferEnd& place, const Allocation& allocation) {
  return place.backing() && &place.backing()->allocation == &allocation;
}

class CopyCommand final : public TransferCommand {
 public:
  CopyCommand(ThreadPool& pool, TransferEnd target, TransferEnd source, const Extent& extent)
      : pool_(pool), target_(std::move(target)), source_(std::move(source)), extent_(extent) {}
  std::unique_ptr<TransferCommand> clone() const override { return std::make_unique<CopyCommand>(*this); }

  void run(Interval&) override {
    bringToHost(source_, extent_, false);
    bringToHost(target_, extent_, true);
    copyBox(pool_, target_.box, source_.box, extent_);
  }

  std::optional<Demand> demand() const override { return transferDemand(pool_, extent_); }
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
  ThreadPool& pool_;
  TransferEnd target_;
  TransferEnd source_;
  Extent extent_;
};

class FillCommand final : public TransferCommand {
 public:
  FillCommand(ThreadPool& pool, TransferEnd target, const Extent& extent, std::span<const std::byte> pattern)
      : pool_(pool), target_(std::move(target)), extent_(extent), pattern_(pattern.begin(), pattern.end()) {}
  std::unique_ptr<TransferCommand> clone() const override { return std::make_unique<FillCommand>(*this); }

  void run(Interval&) override {
    bringToHost(target_, extent_, true);
    fillBox(pool_, target_.box, extent_, pattern_);
  }

  std::optional<Demand> demand() const override { return transferDemand(pool_, extent_); }
  void listTouchedBytes(std::vector<ByteRange>& ranges) const override {
    ranges.push_back({target_.box.data, target_.box.span(extent_), true});
  }
  bool mayUse(const Allocation& allocation) const override { return liesIn(target_, allocation); }

 private:
  ThreadPool& pool_;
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
  return std::make_unique<CopyCommand>(context.device.pool(), std::move(target), std::move(source), extent);
}

std::unique_ptr<TransferCommand> fillCommand(const Context& context, TransferEnd target, const Extent& extent,
                                             std::span<const std::byte> pattern) {
  return std::make_unique<FillCommand>(context.device.pool(), std::move(target), extent, pattern);
}

std::unique_ptr<Command> hostAccessCommand(TransferEnd place, const Transfer& range, bool hostWrites) {
  return std::make_unique<HostAccessCommand>(std::move(place), range, hostWrites);
}

}  // namespace cl2cm::runtime
