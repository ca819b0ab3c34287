#include "runtime_shim/core/transfer_command.h"

#include "runtime_shim/core/platform.h"

namespace cl2cm::runtime {
namespace {

void bringToHost(const TransferEnd& place, const Extent& extent, bool overwrites) {
  if (!place.memory) return;
  place.memory->prepare(bytesIn(extent), overwrites);
  place.memory->context->device.syncToHost(place.memory->allocation, overwrites);
}

class CopyCommand final : public Command {
 public:
  CopyCommand(TransferEnd target, TransferEnd source, const Extent& extent)
      : target_(std::move(target)), source_(std::move(source)), extent_(extent) {}

  void run(Interval&) override {
    bringToHost(source_, extent_, false);
    bringToHost(target_, extent_, true);
    copyBox(pool(), target_.box, source_.box, extent_);
  }

  std::optional<Demand> demand() const override { return transferDemand(pool(), extent_); }
  void listTouchedBytes(std::vector<ByteRange>& ranges) const override {
    ranges.push_back({source_.box.data, source_.box.span(extent_), false});
    ranges.push_back({target_.box.data, target_.box.span(extent_), true});
  }

  void describe(CommandRecord& record) const override {
    if (!target_.memory) record.transfer = describeRange(source_, extent_, true);
    if (!source_.memory) record.transfer = describeRange(target_, extent_, false);
  }

 private:
  ThreadPool& pool() const { return (target_.memory ? target_ : source_).memory->context->device.pool(); }

  TransferEnd target_;
  TransferEnd source_;
  Extent extent_;
};

class FillCommand final : public Command {
 public:
  FillCommand(TransferEnd target, const Extent& extent, std::span<const std::byte> pattern)
      : target_(std::move(target)), extent_(extent), pattern_(pattern.begin(), pattern.end()) {}

  void run(Interval&) override {
    bringToHost(target_, extent_, true);
    fillBox(pool(), target_.box, extent_, pattern_);
  }

  std::optional<Demand> demand() const override { return transferDemand(pool(), extent_); }
  void listTouchedBytes(std::vector<ByteRange>& ranges) const override {
    ranges.push_back({target_.box.data, target_.box.span(extent_), true});
  }

 private:
  ThreadPool& pool() const { return target_.memory->context->device.pool(); }

  TransferEnd target_;
  Extent extent_;
  std::vector<std::byte> pattern_;
};

class HostAccessCommand final : public Command {
 public:
  HostAccessCommand(Memory& memory, const Transfer& range, bool hostWrites)
      : memory_(&memory), range_(range), hostWrites_(hostWrites) {}

  void run(Interval&) override {
    memory_->prepare(range_.size);
    memory_->context->device.syncToHost(memory_->allocation, hostWrites_);
  }
  void describe(CommandRecord& record) const override { record.transfer = range_; }

 private:
  Ref<Memory> memory_;
  Transfer range_;
  bool hostWrites_;
};

}  // namespace

Transfer describeRange(const TransferEnd& place, const Extent& extent, bool toHost) {
  const Allocation& allocation = place.memory->allocation;
  return {&allocation, static_cast<size_t>(place.box.data - allocation.data), place.box.span(extent), toHost};
}

std::unique_ptr<Command> copyCommand(TransferEnd target, TransferEnd source, const Extent& extent) {
  return std::make_unique<CopyCommand>(std::move(target), std::move(source), extent);
}

std::unique_ptr<Command> fillCommand(TransferEnd target, const Extent& extent, std::span<const std::byte> pattern) {
  return std::make_unique<FillCommand>(std::move(target), extent, pattern);
}

std::unique_ptr<Command> hostAccessCommand(Memory& memory, const Transfer& range, bool hostWrites) {
  return std::make_unique<HostAccessCommand>(memory, range, hostWrites);
}

}  // namespace cl2cm::runtime
