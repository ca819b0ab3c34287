#include "runtime_shim/core/transfer.h"

#include <algorithm>
#include <cstring>

#include "runtime_shim/core/thread_pool.h"

namespace cl2cm::runtime {
namespace {

constexpr size_t kPiece = 16 << 10;
constexpr size_t kSharedFrom = 512 << 10;
constexpr float kNanosecondsPerByte = 0.05f;

bool isDense(const Box& box, const Extent& extent) {
  return (extent[1] == 1 || box.rowPitch == extent[0]) && (extent[2] == 1 || box.slicePitch == extent[0] * extent[1]);
}

Extent flatten(const Extent& extent) { return {bytesIn(extent), 1, 1}; }

std::byte* at(const Box& box, size_t x, size_t y, size_t z) {
  return box.data + z * box.slicePitch + y * box.rowPitch + x;
}

// Calls visit(x, y, z, bytes) on runs that cover the box. They start at multiples of kPiece within their row.
template <typename Visit>
void forEachRun(ThreadPool& pool, const Extent& extent, const Visit& visit) {
  const size_t piecesPerRow = (extent[0] + kPiece - 1) / kPiece;
  const auto body = [&](uint64_t begin, uint64_t end, unsigned) {
    size_t piece = begin % piecesPerRow;
    size_t y = begin / piecesPerRow % extent[1];
    size_t z = begin / piecesPerRow / extent[1];
    for (size_t left = end - begin; left > 0; piece = 0) {
      const size_t pieces = std::min(left, piecesPerRow - piece);
      visit(piece * kPiece, y, z, std::min(pieces * kPiece, extent[0] - piece * kPiece));
      left -= pieces;
      if (++y == extent[1]) y = 0, ++z;
    }
  };
  const size_t pieces = piecesPerRow * extent[1] * extent[2];
  if (bytesIn(extent) >= kSharedFrom) {
    pool.run(pieces, static_cast<float>(std::min(extent[0], kPiece)) * kNanosecondsPerByte, body);
  } else if (pieces > 0) {
    body(0, pieces, 0);
  }
}

}  // namespace

Demand transferDemand(const ThreadPool& pool, const Extent& extent) {
  const size_t bytes = bytesIn(extent);
  return {static_cast<float>(bytes) * kNanosecondsPerByte,
          bytes < kSharedFrom ? 1 : pool.threadsFor(bytes, kNanosecondsPerByte)};
}

void copyBox(ThreadPool& pool, Box target, Box source, Extent extent) {
  if (isDense(target, extent) && isDense(source, extent)) extent = flatten(extent);
  // A host may read a buffer into the very memory that it lent to it.
  if (target.data == source.data && target.span(extent) == source.span(extent) && target.rowPitch == source.rowPitch) {
    return;
  }
  forEachRun(pool, extent, [&](size_t x, size_t y, size_t z, size_t bytes) {
    std::memmove(at(target, x, y, z), at(source, x, y, z), bytes);
  });
}

void fillBox(ThreadPool& pool, Box target, Extent extent, std::span<const std::byte> pattern) {
  if (isDense(target, extent)) extent = flatten(extent);
  const bool oneByte = std::ranges::all_of(pattern, [&](std::byte byte) { return byte == pattern[0]; });
  std::byte line[128];
  for (size_t i = 0; !oneByte && i < sizeof line; ++i) line[i] = pattern[i % pattern.size()];
  forEachRun(pool, extent, [&](size_t x, size_t y, size_t z, size_t bytes) {
    std::byte* next = at(target, x, y, z);
    if (oneByte) {
      std::memset(next, static_cast<int>(pattern[0]), bytes);
      return;
    }
    for (; bytes >= sizeof line; bytes -= sizeof line, next += sizeof line) std::memcpy(next, line, sizeof line);
    std::memcpy(next, line, bytes);
  });
}

}  // namespace cl2cm::runtime
