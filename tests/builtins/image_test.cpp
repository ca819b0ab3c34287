#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "common/contract/image_formats.h"
#include "tests/support/device.h"

namespace cl2cm::test {
namespace {

// Where red, green, blue and alpha come from: a stored channel (a to d), or a constant.
const std::map<uint32_t, std::string> kSwizzles = {
    {CL_R, "a001"},    {CL_A, "000a"},    {CL_RG, "ab01"},   {CL_RA, "a00b"},        {CL_RGB, "cba1"},
    {CL_RGBA, "abcd"}, {CL_BGRA, "cbad"}, {CL_ARGB, "bcda"}, {CL_INTENSITY, "aaaa"}, {CL_LUMINANCE, "aaa1"}};

struct Encoding {
  char kind;  // Unorm, Snorm, signed and unsigned integers, float
  std::vector<int> bits;
};
const std::map<uint32_t, Encoding> kEncodings = {
    {CL_UNORM_INT8, {'U', {8}}},      {CL_UNORM_INT16, {'U', {16}}},      {CL_UNORM_SHORT_565, {'U', {5, 6, 5}}},
    {CL_UNORM_SHORT_555, {'U', {5}}}, {CL_UNORM_INT_101010, {'U', {10}}}, {CL_SNORM_INT8, {'S', {8}}},
    {CL_SNORM_INT16, {'S', {16}}},    {CL_SIGNED_INT8, {'i', {8}}},       {CL_SIGNED_INT16, {'i', {16}}},
    {CL_SIGNED_INT32, {'i', {32}}},   {CL_UNSIGNED_INT8, {'u', {8}}},     {CL_UNSIGNED_INT16, {'u', {16}}},
    {CL_UNSIGNED_INT32, {'u', {32}}}, {CL_HALF_FLOAT, {'f', {16}}},       {CL_FLOAT, {'f', {32}}}};

struct Channel {
  uint64_t bits;
  double value;
};

// `step` runs from -8 to 8, through the whole range.
Channel channelAt(char kind, int width, int step) {
  const bool isSigned = kind == 'S' || kind == 'i';
  const int64_t most = (int64_t{1} << (width - isSigned)) - 1;
  const int64_t number = isSigned ? most * step / 8 : most * (step + 8) / 16;
  if (kind == 'f' && width == 32) return {std::bit_cast<uint32_t>(step / 3.f), step / 3.f};
  if (kind == 'f') return {static_cast<uint64_t>((step + 15) << 10 | 0x100), std::ldexp(1.25, step)};
  const double scale = kind == 'U' || kind == 'S' ? most : 1;
  return {number & ((uint64_t{1} << width) - 1), number / scale};
}

// Reads a row from -1 to its width, and writes it to another image, past both ends.
constexpr const char* kCopySource = R"(
  #define COPY(suffix) \
    kernel void copy_##suffix(read_only image2d_t in, write_only image2d_t out, global double4* colors) { \
      const sampler_t sampler = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST; \
      int2 at = (int2)((int)get_global_id(0) - 1, 0); \
      colors[at.x + 1] = convert_double4(read_image##suffix(in, sampler, at)); \
      write_image##suffix(out, at, read_image##suffix(in, sampler, at)); \
    }
  COPY(f) COPY(i) COPY(ui))";

void checkFormat(const Device& device, const Program& program, cl_image_format format) {
  constexpr size_t kWidth = 17;
  const std::string& swizzle = kSwizzles.at(format.image_channel_order);
  const auto& [kind, widths] = kEncodings.at(format.image_channel_data_type);
  Bytes pixels;
  std::vector<double> expected;
  for (size_t x = 0; x < kWidth + 2; ++x) {
    std::array<double, 4> values{};
    unsigned __int128 pixel = 0;
    unsigned used = 0;
    for (int i = 0; i <= std::ranges::max(swizzle) - 'a' && x >= 1 && x <= kWidth; ++i) {
      const int width = widths[i % widths.size()];
      const Channel channel = channelAt(kind, width, static_cast<int>((x + 5 * i) % kWidth) - 8);
      pixel |= static_cast<unsigned __int128>(channel.bits) << used;
      used += width;
      values[i] = channel.value;
    }
    for (unsigned bit = 0; bit < used; bit += 8) pixels.push_back(static_cast<uint8_t>(pixel >> bit));
    for (const char from : swizzle) expected.push_back(from < 'a' ? from - '0' : values[from - 'a']);
  }
  const Memory copy = device.image(format, {kWidth, 1}, Bytes(pixels.size()).data());
  const Memory colors = device.buffer(std::vector<double>(expected.size()));
  const char* kernel = kind == 'i' ? "copy_i" : kind == 'u' ? "copy_ui" : "copy_f";
  device.run(program, kernel, {kWidth + 2}, {}, {device.image(format, {kWidth, 1}, pixels.data()), copy, colors});
  EXPECT_EQ(device.readBytes(copy), pixels);
  const auto actual = device.read<double>(colors);
  for (size_t i = 0; i < expected.size(); ++i)
    ASSERT_NEAR(actual[i], expected[i], expected[i] == std::rint(expected[i]) ? 0 : 1e-7) << i;
}

TEST(Images, EveryFormatReadsAndWrites) {
  const Device device(Driver::Cl2cm);
  const Program program = device.build(kCopySource);
  for (const uint32_t order : kChannelOrders) {
    for (uint32_t type = kSnormInt8; type <= kFloat; ++type) {
      SCOPED_TRACE(testing::Message() << std::hex << "order " << order << ", type " << type);
      if (isSupportedImageFormat(order, type)) checkFormat(device, program, {order, type});
    }
  }
}

TEST(Images, WritesSaturate) {
  const Device device(Driver::Cl2cm);
  const auto written = [&](uint32_t type, const std::string& call) {
    const Memory image = device.image({CL_RGBA, type}, {1, 1}, Bytes(4).data());
    device.run(device.build("kernel void k(write_only image2d_t out) { " + call + "; }"), "k", {1}, {}, {image});
    return device.readBytes(image);
  };
  const std::string floats = "write_imagef(out, (int2)0, (float4)(-3, 0.5f, INFINITY, NAN))";
  EXPECT_EQ(written(CL_UNORM_INT8, floats), (Bytes{0, 128, 255, 0}));
  EXPECT_EQ(written(CL_SNORM_INT8, floats), (Bytes{128, 64, 127, 0}));
  EXPECT_EQ(written(CL_SIGNED_INT8, "write_imagei(out, (int2)0, (int4)(-200, -1, 5, 200))"), (Bytes{128, 255, 5, 127}));
  EXPECT_EQ(written(CL_UNSIGNED_INT8, "write_imageui(out, (int2)0, (uint4)(0, 9, 256, -1))"), (Bytes{0, 9, 255, 255}));
}

// Layers are picked by rounding, and are clamped but never filtered or normalised.
TEST(Images, RowsAndArraysFindTheirPixels) {
  const Device device(Driver::Cl2cm);
  std::vector<float> pixels(24);
  std::iota(pixels.begin(), pixels.end(), 0.f);
  const auto image = [&](cl_mem_object_type type, size_t height, size_t layers) {
    const cl_image_format format{CL_R, CL_FLOAT};
    const cl_image_desc shape{.image_type = type, .image_width = 4, .image_height = height, .image_array_size = layers};
    cl_int status = CL_SUCCESS;
    cl_mem memory = clCreateImage(device.context(), CL_MEM_COPY_HOST_PTR, &format, &shape, pixels.data(), &status);
    check(status, "clCreateImage");
    return Memory(memory, clReleaseMemObject);
  };
  const Program program = device.build(R"(
    kernel void test(image1d_t row, image1d_array_t rows, image2d_array_t planes, global float* out) {
      const sampler_t linear = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
      out[0] = read_imagef(row, linear, 0.5f).x;
      out[1] = read_imagef(rows, linear, (float2)(0.5f, 1.6f)).x;
      out[2] = read_imagef(rows, (int2)(1, 5)).x;
      out[3] = read_imagef(planes, linear, (float4)(0.5f, 0.5f, 9, 0)).x;
      out[4] = read_imagef(planes, linear, (float4)(1, 0.25f, -4, 0)).x;
      out[5] = get_image_array_size(rows) * 10 + get_image_array_size(planes);
    })");
  const Memory out = device.buffer(std::vector<float>(6));
  device.run(program, "test", {1}, {},
             {image(CL_MEM_OBJECT_IMAGE1D, 0, 0), image(CL_MEM_OBJECT_IMAGE1D_ARRAY, 0, 6),
              image(CL_MEM_OBJECT_IMAGE2D_ARRAY, 2, 3), out});
  EXPECT_EQ(device.read<float>(out), (std::vector<float>{1.5, 9.5, 21, 19.5, 1.5, 63}));
}

struct Sampling {
  bool normalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
};

// The weight of each pixel along one axis, found by unfolding the image rather than by folding the coordinate.
std::vector<double> weightsAt(const Sampling& sampling, double coordinate, int size) {
  std::vector<double> weights(size);
  const auto add = [&](double position, double weight) {
    int index = static_cast<int>(std::floor(position));
    const int phase = (index % (2 * size) + 2 * size) % (2 * size);
    if (sampling.addressing == CL_ADDRESS_CLAMP_TO_EDGE) index = std::clamp(index, 0, size - 1);
    if (sampling.addressing == CL_ADDRESS_REPEAT) index = phase % size;
    if (sampling.addressing == CL_ADDRESS_MIRRORED_REPEAT) index = std::min(phase, 2 * size - 1 - phase);
    if (index >= 0 && index < size) weights[index] += weight;
  };
  const double u = sampling.normalized ? coordinate * size : coordinate;
  const double second = u - 0.5 - std::floor(u - 0.5);
  if (sampling.filter == CL_FILTER_NEAREST) add(u, 1);
  if (sampling.filter == CL_FILTER_LINEAR) add(u - 0.5, 1 - second), add(u + 0.5, second);
  return weights;
}

void checkSampling(const Device& device, const Program& program, const Sampling& sampling, const Range& size) {
  const size_t depth = size.size() == 3 ? size[2] : 1;
  std::mt19937 random(1);
  std::vector<float> pixels(size[0] * size[1] * depth);
  for (float& pixel : pixels) pixel = static_cast<float>(random() % 100);
  // Odd multiples of 1/128 never fall on the edge of a pixel.
  std::vector<float> coordinates(4 * 300);
  for (float& c : coordinates) c = (static_cast<float>(random() % 192 * 2) - 127) / (sampling.normalized ? 128 : 32);
  const Memory out = device.buffer(std::vector<float>(coordinates.size() / 4));
  device.run(
      program, size.size() == 3 ? "sample3d" : "sample2d", {coordinates.size() / 4}, {},
      {device.image({CL_R, CL_FLOAT}, size, pixels.data()),
       device.sampler(sampling.normalized, sampling.addressing, sampling.filter), device.buffer(coordinates), out});
  const auto results = device.read<float>(out);
  for (size_t i = 0; i < results.size(); ++i) {
    std::vector<std::vector<double>> weights(3, {1});
    for (size_t axis = 0; axis < size.size(); ++axis)
      weights[axis] = weightsAt(sampling, coordinates[4 * i + axis], static_cast<int>(size[axis]));
    double expected = 0;
    for (size_t p = 0; p < pixels.size(); ++p)
      expected +=
          pixels[p] * weights[0][p % size[0]] * weights[1][p / size[0] % size[1]] * weights[2][p / size[0] / size[1]];
    ASSERT_NEAR(results[i], expected, 1e-4) << std::hex << sampling.addressing << " " << sampling.filter;
  }
}

TEST(Images, EverySamplerModeWeighsTheRightPixels) {
  const Device device(Driver::Cl2cm);
  const Program program = device.build(R"(
    kernel void sample2d(read_only image2d_t image, sampler_t sampler, global float4* at, global float* out) {
      out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)].xy).x;
    }
    kernel void sample3d(read_only image3d_t image, sampler_t sampler, global float4* at, global float* out) {
      out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]).x;
    })");
  for (const cl_addressing_mode addressing :
       {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT}) {
    for (const cl_filter_mode filter : {CL_FILTER_NEAREST, CL_FILTER_LINEAR}) {
      checkSampling(device, program, {true, addressing, filter}, {5, 3, 4});
      checkSampling(device, program, {addressing >= CL_ADDRESS_REPEAT, addressing, filter}, {7, 5});
    }
  }
}

}  // namespace
}  // namespace cl2cm::test
