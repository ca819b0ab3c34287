// Linear reads of 8-bit images go through the GPU's sampler, whose weights have eight bits.
#include <gmock/gmock.h>

#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "tests/support/command.h"
#include "tests/support/device.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

using testing::HasSubstr;

constexpr const char* kSource = R"(
    kernel void k(read_only image2d_t image, sampler_t sampler, global const float2* at, global float4* out) {
      out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)]);
    })";

struct Sampling {
  cl_channel_order order;
  bool normalized;
  cl_addressing_mode addressing;
  size_t width;
};

// A host pointer keeps its pitch, which is not the one that the driver wants.
std::vector<float> sampled(Driver driver, const Sampling& sampling, const std::vector<float>& positions) {
  constexpr size_t kHeight = 8;
  setenv("CL2CM_BACKEND", "sim", 1);
  const Device device(driver);
  std::vector<uint8_t> pixels(4 * sampling.width * kHeight);
  for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = i * 2654435761U >> 13;
  const cl_image_format format{sampling.order, CL_UNORM_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, sampling.width, kHeight};
  cl_int status = CL_SUCCESS;
  const Memory image(clCreateImage(device.context(), sampling.normalized ? CL_MEM_COPY_HOST_PTR : CL_MEM_USE_HOST_PTR,
                                   &format, &shape, pixels.data(), &status),
                     clReleaseMemObject);
  check(status, "clCreateImage");
  const Memory out = device.buffer(std::vector<float>(2 * positions.size()));
  device.run(device.build(kSource), "k", {positions.size() / 2}, {},
             {image, device.sampler(sampling.normalized, sampling.addressing, CL_FILTER_LINEAR),
              device.buffer(positions), out});
  return device.read<float>(out);
}

TEST(Sampler, IsExactWhereEightBitsHoldTheWeights) {
  std::mt19937 random(1);
  for (const Sampling& sampling : {Sampling{CL_RGBA, true, CL_ADDRESS_MIRRORED_REPEAT, 16},
                                   {CL_BGRA, false, CL_ADDRESS_CLAMP_TO_EDGE, 13},
                                   {CL_R, true, CL_ADDRESS_REPEAT, 32}}) {
    std::vector<float> positions(2 * 75);
    for (float& each : positions) each = (static_cast<float>(random() % 1536) - 512) / (sampling.normalized ? 512 : 64);
    EXPECT_THAT(sampled(Driver::Cl2cm, sampling, positions),
                testing::Pointwise(testing::FloatNear(1e-5f), sampled(Driver::Pocl, sampling, positions)))
        << sampling.order;
  }
}

TEST(Sampler, ItsCmRunsInTheEmittedHost) {
  const std::string folder = makeScratchFolder();
  writeFile(folder + "/k.cl", kSource);
  const CommandResult translation =
      runCl2cm({"translate", "k.cl", "--target", "tgllp", "--arg", "image=rgba,unorm_int8", "--arg",
                "sampler=repeat,linear,normalized", "-o", "k.cpp", "--emit-host", "host.cpp"},
               {.folder = folder});
  ASSERT_EQ(translation.status, 0) << translation.err;
  EXPECT_THAT(readFile(folder + "/k.cpp"), HasSubstr("sampleLinear<4, "));
  ASSERT_EQ(runCl2cm({"compile", "k.cpp", "--target", "tgllp", "-o", "k.isa"}, {.folder = folder}).status, 0);
  const std::string library = buildPath("lib/cl2cm");
  std::vector<std::string> outputs;
  ASSERT_EQ(runCommand({"clang++-22", "-c", "host.cpp", "-I/usr/include/igfxcmrt"}, {.folder = folder}).status, 0);
  for (const auto& [device, program] : {std::pair{"-lcl2cm-cmrt", "k.cpp"}, {"-lcl2cm-cmrt-sim", "k.isa"}}) {
    const CommandResult link = runCommand(
        {"clang++-22", "host.o", "-L" + library, "-Wl,-rpath," + library, device, "-o", "host"}, {.folder = folder});
    ASSERT_EQ(link.status, 0) << link.err;
    const CommandResult run = runCommand({"./host", program}, {.folder = folder});
    ASSERT_EQ(run.status, 0) << run.err;
    outputs.push_back(run.out);
  }
  EXPECT_NE(outputs[0], "");
  EXPECT_EQ(outputs[0], outputs[1]);
}

}  // namespace
}  // namespace cl2cm::test
