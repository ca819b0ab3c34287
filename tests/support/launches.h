// The kernels of testdata/opencl and how to launch them, as its launches.txt describes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/support/compare.h"
#include "tests/support/device.h"

namespace cl2cm::test {

struct LaunchArgument {
  enum class Kind : uint8_t { Value, Buffer, Local, Image, Sampler };

  Kind kind = Kind::Value;
  ElementType element{ElementType::Kind::Unsigned, 1};
  Bytes bytes;  // a value, or the first contents of memory, which are the same in every run
  size_t localBytes = 0;
  Range imageSize;
  cl_image_format imageFormat{};
  // An image's channel order and type, or a sampler's coordinates, addressing and filter, as the file spells them.
  std::vector<std::string> words;
};

struct Launch {
  std::string label;  // such as "w=67 h=35"
  Range global;
  Range local;
  Range offset;
  std::vector<LaunchArgument> arguments;
};

struct TestKernel {
  std::string name;
  std::string path;
  std::string options;
  double tolerance = 0;
  // The first has even sizes. The local size, image formats and samplers are the same in all.
  std::vector<Launch> launches;
  std::function<Launch()> makeRealisticLaunch;
};

const std::vector<TestKernel>& testKernels();
std::vector<std::string> testKernelNames();
const TestKernel& findTestKernel(const std::string& name);

// The contents of each argument after the launch; empty for those that are not buffers or images.
std::vector<Bytes> runLaunch(const Device& device, const Program& program, const std::string& kernel,
                             const Launch& launch);

}  // namespace cl2cm::test
