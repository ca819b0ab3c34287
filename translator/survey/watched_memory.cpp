#include "translator/survey/watched_memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace cl2cm::survey {
namespace {

// An address holds its object's number above these bits, and the offset from their middle in them.
constexpr unsigned kOffsetBits = 40;
constexpr int64_t kOrigin = int64_t{1} << (kOffsetBits - 1);
constexpr uint64_t kMaxExtendedBytes = 16 << 20;
constexpr uint64_t kMaxTracedBytes = 1024;
constexpr uint32_t kSeveralItems = UINT32_MAX;

int64_t offsetOf(uint64_t address) { return static_cast<int64_t>(address % (2 * kOrigin)) - kOrigin; }

}  // namespace

Inputs& MemoryObject::originAt(uint64_t offset) {
  const uint64_t word = size <= kMaxTracedBytes ? offset / 4 : 0;
  if (word >= origins.size()) origins.resize(word + 1);
  return origins[word];
}

uint64_t WatchedMemory::add(MemoryObject object) {
  objects_.push_back(std::move(object));
  return (uint64_t{objects_.size()} << kOffsetBits) + kOrigin;
}

MemoryObject& WatchedMemory::objectAt(uint64_t address) {
  const uint64_t index = (address >> kOffsetBits) - 1;
  if (index >= objects_.size()) throw Violation{"follows a pointer that leads to no object"};
  return objects_[index];
}

uint64_t WatchedMemory::advance(uint64_t address, uint64_t bytes) {
  const int64_t from = offsetOf(address);
  const int64_t step = std::clamp(static_cast<int64_t>(bytes), -2 * kOrigin, 2 * kOrigin);
  return address + (std::clamp(from + step, -kOrigin, kOrigin - 8) - from);
}

WatchedMemory::Target WatchedMemory::locate(uint64_t address, unsigned size, unsigned lane) {
  MemoryObject& object = objectAt(address);
  const int64_t offset = offsetOf(address);
  const int64_t end = offset + size;
  if (offset < 0) throw Violation{fmt::format("reaches {} bytes before the start of {}", -offset, object.name)};
  if (std::cmp_greater(end, object.size)) {
    if (!object.extensible || std::cmp_greater(end, kMaxExtendedBytes)) {
      throw Violation{object.extensible
                          ? fmt::format("reaches byte {} of {}, which is too far", offset, object.name)
                          : fmt::format("reaches byte {} of {}, which has {}", end - 1, object.name, object.size),
                      object.extensible ? 0 : object.input};
    }
    object.bytes.resize(object.size = end);
    hasGrown_ = true;
  }
  if (object.space == ir::Space::Private)
    return {&object, static_cast<uint64_t>(offset), &object.bytes[lane * object.size + offset]};
  object.reach.touched = {std::min(object.reach.touched.begin, offset), std::max(object.reach.touched.end, end)};
  if (object.isWatched && std::cmp_less(object.shadows.size(), end)) object.shadows.resize(end);
  return {&object, static_cast<uint64_t>(offset), &object.bytes[offset]};
}

bool WatchedMemory::noteRead(const Target& target, unsigned size, uint32_t item) {
  MemoryObject& object = *target.object;
  if (!object.isWatched) return true;
  bool isDefined = true;
  for (unsigned i = 0; i < size; ++i) {
    MemoryObject::Shadow& shadow = object.shadows[target.offset + i];
    if (isUnordered(shadow.writer, shadow.written, item)) {
      throw Violation{"reads a part of " + object.name + " that another work-item writes, with no barrier between"};
    }
    isDefined &= shadow.written != 0 || object.space != ir::Space::Local;
    if (isUnordered(shadow.reader, shadow.read, item)) {
      shadow.reader = kSeveralItems;
    } else {
      shadow.reader = item;
      shadow.read = interval_;
    }
  }
  return isDefined;
}

void WatchedMemory::write(const Target& target, unsigned size, uint64_t bits, uint32_t item, bool isAtomic) {
  MemoryObject& object = *target.object;
  object.reach.isWritten = true;
  // Storing what is there already changes nothing, in any order.
  const bool canRace = !isAtomic && std::memcmp(target.bytes, &bits, size) != 0;
  for (unsigned i = 0; object.isWatched && i < size; ++i) {
    MemoryObject::Shadow& shadow = object.shadows[target.offset + i];
    if (!canRace) {
      if (shadow.writer == 0) shadow.written = interval_;
      continue;
    }
    const bool meetsWriter = isUnordered(shadow.writer, shadow.written, item);
    if (meetsWriter || isUnordered(shadow.reader, shadow.read, item)) {
      throw Violation{fmt::format("writes a part of {} that another work-item {}, with no barrier between", object.name,
                                  meetsWriter ? "writes too" : "reads")};
    }
    shadow.writer = item;
    shadow.written = interval_;
  }
  std::memcpy(target.bytes, &bits, size);
}

void WatchedMemory::startGroup(char garbage) {
  groupStart_ = ++interval_;
  for (MemoryObject& object : objects_) {
    if (object.space != ir::Space::Local) continue;
    std::ranges::fill(object.bytes, garbage);
    object.shadows.clear();
  }
}

}  // namespace cl2cm::survey
