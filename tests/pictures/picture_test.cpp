// Runs each generated picture kernel at two sizes, with unmapped pages beside its buffers, and compares with Oclgrind.
#include <gtest/gtest.h>

#include <deque>

#include "tests/pictures/picture_kernel.h"
#include "tests/support/compare.h"
#include "tests/support/guarded_memory.h"

namespace cl2cm::test {
namespace {

struct Frame {
  int width;
  int height;
  int pitch;  // in channels
  Bytes bytes;
};

template <typename T>
void fillAs(Bytes& bytes, Random& random, int64_t low, int64_t high) {
  for (size_t at = 0; at < bytes.size(); at += sizeof(T)) {
    const auto value = static_cast<T>(random.between(low, high));
    std::memcpy(&bytes[at], &value, sizeof value);
  }
}

Frame makeFrame(const Picture& picture, int width, int height, Random& random) {
  const int row = width * picture.channels;
  const int padded = random.chance(60) ? (row + 63) / 64 * 64 : row + static_cast<int>(random.between(0, 3));
  Frame frame{width, height, picture.format ? row : padded};
  frame.bytes.resize(static_cast<size_t>(frame.pitch) * height * picture.bytes);
  if (picture.bytes < 4) fillAs<uint8_t>(frame.bytes, random, 0, 255);
  if (picture.type == "int") fillAs<int32_t>(frame.bytes, random, -60000, 60000);
  if (picture.type == "float") fillAs<float>(frame.bytes, random, -1000, 1000);
  if (picture.type == "double") fillAs<double>(frame.bytes, random, -1000, 1000);
  return frame;
}

struct Launch {
  int width;
  int height;
  int radius;
  Frame src;
  Frame dst;
  Bytes table;
  Range global;
};

Launch makeLaunch(const PictureKernel& kernel, Random& random, bool isLarge) {
  const auto between = [&](int low, int high) { return static_cast<int>(random.between(low, high)); };
  Launch launch{isLarge ? between(130, 150) : between(1, 70), isLarge ? between(9, 13) : between(1, 6), between(0, 3)};
  if (isLarge && kernel.transposes) launch = {between(48, 56), between(33, 36), launch.radius};
  if (random.chance(40)) launch.width = (launch.width + 15) / 16 * 16;
  const auto extent = [&](int size) { return std::max(1, size * kernel.stretch + between(-3, 3)); };
  const int srcWidth = extent(launch.width);
  launch.src = makeFrame(kernel.src, srcWidth, extent(launch.height), random);
  launch.dst = makeFrame(kernel.dst, kernel.scale * (kernel.transposes ? launch.height : launch.width),
                         kernel.scale * (kernel.transposes ? launch.width : launch.height), random);
  launch.table.resize(kTableWords * sizeof(int32_t));
  fillAs<int32_t>(launch.table, random, -1000, 1000);
  launch.global = {static_cast<size_t>(launch.width), static_cast<size_t>(launch.height)};
  if (kernel.isFlat) launch.global = {launch.global[0] * launch.global[1]};
  for (size_t& size : launch.global) size += kernel.guardsRange ? between(0, 5) : 0;
  return launch;
}

Bytes run(const Device& device, const Program& program, const PictureKernel& kernel, const Launch& launch,
          bool againstEnd) {
  std::deque<GuardedMemory> storage;
  const auto buffer = [&](const Bytes& bytes) {
    return device.buffer(storage.emplace_back(bytes, againstEnd).data(), bytes.size(), CL_MEM_USE_HOST_PTR);
  };
  const auto memory = [&](const Picture& picture, const Frame& frame) {
    const Range size{static_cast<size_t>(frame.width), static_cast<size_t>(frame.height)};
    return picture.format ? device.image(*picture.format, size, frame.bytes.data()) : buffer(frame.bytes);
  };
  const Memory src = memory(kernel.src, launch.src);
  const Memory dst = memory(kernel.dst, launch.dst);
  const Memory table = buffer(launch.table);
  device.run(program, "k", launch.global, {},
             {src, dst, table, launch.src.width, launch.src.height, launch.src.pitch, launch.width, launch.height,
              launch.dst.pitch, launch.radius});
  return device.readBytes(dst);
}

class Pictures : public testing::TestWithParam<uint64_t> {
 protected:
  static void SetUpTestSuite() { loadDrivers({Driver::Cl2cm, Driver::Oclgrind}); }
};

TEST_P(Pictures, AgreeWithOclgrind) {
  Random random(GetParam());
  const PictureKernel kernel = generatePictureKernel(random);
  const Device ours(Driver::Cl2cm);
  const Device reference(Driver::Oclgrind);
  const Program program = ours.build(kernel.source, "-w");
  // Oclgrind misreads some optimised code.
  const Program plain = reference.build(kernel.source, "-w -cl-opt-disable");
  for (const bool isLarge : {true, false}) {
    const Launch launch = makeLaunch(kernel, random, isLarge);
    const Bytes expected = run(reference, plain, kernel, launch, false);
    for (const bool againstEnd : {false, true}) {
      ASSERT_EQ(describeDifference(run(ours, program, kernel, launch, againstEnd), expected,
                                   parseElementType(kernel.dst.type)),
                "")
          << launch.width << " x " << launch.height << " from " << launch.src.width << " x " << launch.src.height
          << ", r " << launch.radius << ", pitches " << launch.src.pitch << " and " << launch.dst.pitch << "\n"
          << kernel.source;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Pictures, testing::Range<uint64_t>(0, sampleCount(backendName() == "cpu" ? 40 : 6)));

}  // namespace
}  // namespace cl2cm::test
