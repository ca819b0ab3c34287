#include <array>

#include "tests/api/fixture.h"

namespace cl2cm::test {
namespace {

using Triple = std::array<size_t, 3>;

TEST_F(Api, NewBuffersAreZeroEvenWhenMemoryIsReused) {
  for (const size_t bytes : {100, 300'000, 5'000'000, 100, 300'000, 5'000'000}) {
    const Memory buffer = device.buffer(nullptr, bytes, 0);
    EXPECT_TRUE(device.readBytes(buffer) == Bytes(bytes));
    const uint8_t pattern = 0xa5;
    ASSERT_CL(clEnqueueFillBuffer(queue, buffer.get(), &pattern, 1, 0, bytes, 0, nullptr, nullptr));
    EXPECT_TRUE(device.readBytes(buffer) == Bytes(bytes, pattern));
  }
}

TEST_F(Api, BadBuffersAreRefused) {
  int word = 0;
  EXPECT_EQ(creationError(clCreateBuffer, context, 0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(creationError(clCreateBuffer, context, 0, SIZE_MAX, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(creationError(clCreateBuffer, context, 0, 4, &word), CL_INVALID_HOST_PTR);
  EXPECT_EQ(creationError(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
  EXPECT_EQ(creationError(clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr), CL_INVALID_VALUE);

  const Memory parent = device.buffer(nullptr, 1024, CL_MEM_READ_ONLY);
  const auto subBufferError = [&](cl_mem_flags flags, cl_buffer_region region) {
    return creationError(clCreateSubBuffer, parent.get(), flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  EXPECT_EQ(subBufferError(0, {4, 4}), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(subBufferError(0, {128, SIZE_MAX}), CL_INVALID_VALUE);
  EXPECT_EQ(subBufferError(CL_MEM_READ_WRITE, {0, 4}), CL_INVALID_VALUE);
}

TEST_F(Api, BadTransfersAreRefused) {
  const Memory buffer = device.buffer(iota(64));
  const Memory hidden = device.buffer(nullptr, 4, CL_MEM_HOST_NO_ACCESS);
  const Memory foreign = Device(Driver::Cl2cm).buffer(iota(64));
  int word = 0;
  const auto read = [&](const Memory& from, size_t offset, size_t size) {
    return clEnqueueReadBuffer(queue, from.get(), CL_TRUE, offset, size, &word, 0, nullptr, nullptr);
  };
  EXPECT_EQ(read(buffer, 254, 4), CL_INVALID_VALUE);
  EXPECT_EQ(read(buffer, SIZE_MAX, 4), CL_INVALID_VALUE);
  EXPECT_EQ(read(hidden, 0, 4), CL_INVALID_OPERATION);
  EXPECT_EQ(read(foreign, 0, 4), CL_INVALID_CONTEXT);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, buffer.get(), subBuffer(buffer, 128, 64).get(), 100, 0, 32, 0, nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(clEnqueueFillBuffer(queue, buffer.get(), &word, 4, 2, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer.get(), &word, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(Api, HostPointerIsUsedInPlace) {
  Ints host = iota(101);
  const Memory buffer = device.buffer(&host[1], 100 * sizeof(int), CL_MEM_USE_HOST_PTR);
  device.run(device.build(kAddSource), "add", {100}, {}, {buffer, 5});
  void* mapped = clEnqueueMapBuffer(queue, buffer.get(), CL_TRUE, CL_MAP_READ, 8, 16, 0, nullptr, nullptr, nullptr);
  EXPECT_EQ(mapped, &host[3]);
  EXPECT_EQ(query<cl_uint>(clGetMemObjectInfo, buffer.get(), CL_MEM_MAP_COUNT), 1u);
  EXPECT_EQ(host[0], 0);
  EXPECT_EQ(Ints(host.begin() + 1, host.end()), iota(100, 6));
  ASSERT_CL(clEnqueueUnmapMemObject(queue, buffer.get(), mapped, 0, nullptr, nullptr));
}

TEST_F(Api, SubBufferIsAViewOfItsParent) {
  const Memory parent = device.buffer(Ints(96));
  device.run(device.build(kAddSource), "add", {32}, {}, {subBuffer(parent, 128, 128), 7});
  Ints expected(96);
  std::fill_n(expected.begin() + 32, 32, 7);
  EXPECT_EQ(device.read<int>(parent), expected);
}

TEST_F(Api, RectanglesMayInterleaveButNotOverlap) {
  const Memory buffer = device.buffer(iota(12));
  const auto copyColumns = [&](size_t toColumn) {
    return clEnqueueCopyBufferRect(queue, buffer.get(), buffer.get(), Triple{}.data(), Triple{4 * toColumn}.data(),
                                   Triple{8, 3, 1}.data(), 16, 0, 16, 0, 0, nullptr, nullptr);
  };
  EXPECT_EQ(copyColumns(1), CL_MEM_COPY_OVERLAP);
  ASSERT_CL(copyColumns(2));
  EXPECT_EQ(device.read<int>(buffer), (Ints{0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9}));

  Ints corner(4);
  ASSERT_CL(clEnqueueReadBufferRect(queue, buffer.get(), CL_TRUE, Triple{4, 1}.data(), Triple{}.data(),
                                    Triple{8, 2, 1}.data(), 16, 0, 0, 0, corner.data(), 0, nullptr, nullptr));
  EXPECT_EQ(corner, (Ints{5, 4, 9, 8}));
}

TEST_F(Api, ImageFillConvertsItsColour) {
  const auto fill = [&](cl_image_format format, const void* color) {
    const Memory image = device.image(format, {2, 1}, Bytes(32).data());
    check(clEnqueueFillImage(queue, image.get(), color, Triple{1}.data(), Triple{1, 1, 1}.data(), 0, nullptr, nullptr),
          "fill");
    return device.readBytes(image);
  };
  const float color[] = {1.5f, 0.5f, -1.0f, 0.2f};
  const int integers[] = {300, -300, 5, 6};
  EXPECT_EQ(fill({CL_BGRA, CL_UNORM_INT8}, color), (Bytes{0, 0, 0, 0, 0, 128, 255, 51}));
  EXPECT_EQ(fill({CL_RG, CL_HALF_FLOAT}, color), (Bytes{0, 0, 0, 0, 0, 0x3e, 0, 0x38}));
  EXPECT_EQ(fill({CL_RG, CL_SIGNED_INT8}, integers), (Bytes{0, 0, 127, 128}));
}

TEST_F(Api, LayersOfAOneDimensionalArrayFollowTheSlicePitch) {
  Ints host = iota(12);
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 3, 8, 16};
  const Memory image(clCreateImage(context, CL_MEM_USE_HOST_PTR, &format, &description, host.data(), nullptr),
                     clReleaseMemObject);
  Ints pixels(4);
  ASSERT_CL(clEnqueueReadImage(queue, image.get(), CL_TRUE, Triple{0, 1}.data(), Triple{2, 2, 1}.data(), 0, 0,
                               pixels.data(), 0, nullptr, nullptr));
  EXPECT_EQ(pixels, (Ints{4, 5, 8, 9}));
}

TEST_F(Api, BadImagesAreRefused) {
  const auto error = [&](cl_image_format format, size_t width) {
    return creationError(clCreateImage2D, context, 0, &format, width, 4, 0, nullptr);
  };
  EXPECT_EQ(error({CL_RGB, CL_FLOAT}, 4), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(error({CL_sRGBA, CL_UNORM_INT8}, 4), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(error({CL_R, CL_FLOAT}, 0), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(error({CL_R, CL_FLOAT}, 1 << 20), CL_INVALID_IMAGE_SIZE);
}

TEST_F(Api, MemoryLivesUntilItsCommandsFinish) {
  static Ints calls;
  Memory buffer = device.buffer(iota(4));
  clSetMemObjectDestructorCallback(buffer.get(), [](cl_mem, void*) { calls.push_back(1); }, nullptr);
  clSetMemObjectDestructorCallback(buffer.get(), [](cl_mem, void*) { calls.push_back(2); }, nullptr);
  const Event gate = makeUserEvent();
  const cl_event waitList = gate.get();
  Ints values(4);
  ASSERT_CL(clEnqueueReadBuffer(queue, buffer.get(), CL_FALSE, 0, 16, values.data(), 1, &waitList, nullptr));
  const cl_mem handle = buffer.get();
  buffer.reset();
  EXPECT_EQ(clReleaseMemObject(handle), CL_INVALID_MEM_OBJECT);
  EXPECT_TRUE(calls.empty());
  ASSERT_CL(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  ASSERT_CL(clFinish(queue));
  EXPECT_EQ(values, iota(4));
  EXPECT_EQ(calls, (Ints{2, 1}));
}

TEST_F(Api, WrongAndStaleHandlesAreRefused) {
  const cl_mem stale = device.buffer(iota(4)).get();
  const Memory fresh = device.buffer(iota(4));
  EXPECT_EQ(clReleaseMemObject(stale), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clRetainMemObject(reinterpret_cast<cl_mem>(queue)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clFinish(reinterpret_cast<cl_command_queue>(context)), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, fresh.get(), nullptr, 0, 0, 4, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
  const Memory others = Device(Driver::Pocl).buffer(iota(4));
  EXPECT_EQ(clEnqueueCopyBuffer(queue, fresh.get(), others.get(), 0, 0, 4, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
}

TEST_F(Api, AbsentFeaturesSaySo) {
  EXPECT_EQ(creationError(clCreatePipe, context, 0, 4, 4, nullptr), CL_INVALID_OPERATION);
}

TEST_F(Api, ReusedMemoryReadsAsZeroWhateverItsFirstUse) {
  constexpr size_t kInts = 1 << 20;
  const Program program = device.build(kAddSource);
  const Ints ones(kInts, 1);
  for (const size_t written : {size_t{0}, size_t{2}, kInts / 2, kInts}) {
    for (const bool launches : {false, true}) {
      device.buffer(Ints(kInts, -1));
      const Memory buffer(clCreateBuffer(context, 0, kInts * 4, nullptr, nullptr), clReleaseMemObject);
      Ints expected(kInts);
      std::fill_n(expected.begin(), written, 1);
      if (written > 0)
        ASSERT_CL(clEnqueueWriteBuffer(queue, buffer.get(), CL_TRUE, 0, written * 4, ones.data(), 0, nullptr, nullptr));
      if (launches) {
        device.run(program, "add", {1}, {}, {subBuffer(buffer, 1024, 4), 5});
        expected[256] += 5;
      }
      EXPECT_TRUE(device.read<int>(buffer) == expected) << written << " " << launches;
    }
  }
}

}  // namespace
}  // namespace cl2cm::test
