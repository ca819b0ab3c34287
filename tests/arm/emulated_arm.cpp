#include "tests/arm/emulated_arm.h"

#include <algorithm>
#include <bit>
#include <map>

#include "tests/arm/guest/launch_file.h"
#include "tests/support/command.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

using Kind = LaunchArgument::Kind;

void mustRun(const std::vector<std::string>& command) {
  const CommandResult result = runCommand(command);
  if (result.status != 0) {
    throw std::runtime_error(command[0] + " ended with status " + std::to_string(result.status) + ": " + result.err);
  }
}

uint32_t samplerBits(const std::vector<std::string>& words) {
  const std::map<std::string, uint32_t> bitsOf{
      {"normalized", kSamplerNormalized},     {"unnormalized", 0},        {"clamp", kSamplerClamp},
      {"clamp_to_edge", kSamplerClampToEdge}, {"repeat", kSamplerRepeat}, {"mirrored_repeat", kSamplerMirroredRepeat},
      {"nearest", kSamplerNearest},           {"linear", kSamplerLinear}};
  uint32_t bits = 0;
  for (const std::string& word : words) bits |= bitsOf.at(word);
  return bits;
}

size_t along(const Range& range, size_t axis, size_t otherwise) {
  return axis < range.size() ? range[axis] : otherwise;
}

Specialization specialize(const KernelSignature& kernel, const Launch& launch) {
  Specialization specialization{.hasGlobalOffset = !launch.offset.empty()};
  for (size_t axis = 0; axis < 3 && kernel.observesGroup; ++axis) {
    specialization.localSize[axis] = along(launch.local, axis, 1);
  }
  for (size_t axis = 0; axis < 2; ++axis) {
    specialization.extentHint[axis] = std::min<size_t>(std::bit_ceil(along(launch.global, axis, 1)), kMaxExtentHint);
  }
  for (const LaunchArgument& argument : launch.arguments) {
    specialization.args.push_back({.channelOrder = argument.imageFormat.image_channel_order,
                                   .channelType = argument.imageFormat.image_channel_data_type,
                                   .sampler = argument.kind == Kind::Sampler ? samplerBits(argument.words) : 0,
                                   .localBytes = static_cast<uint32_t>(argument.localBytes),
                                   .aliasClass = static_cast<uint32_t>(specialization.args.size())});
  }
  return specialization;
}

CpuImage describeImage(const LaunchArgument& image) {
  const auto extent = [&](size_t axis) { return static_cast<int32_t>(along(image.imageSize, axis, 1)); };
  const int32_t sliceBytes = static_cast<int32_t>(image.bytes.size()) / extent(2);
  return {nullptr, extent(0), extent(1), extent(2), sliceBytes / extent(1), sliceBytes};
}

// Appends the arguments to `bytes`, which has room for the header.
LaunchFile layOut(const Launch& launch, std::string& bytes) {
  LaunchFile header;
  header.launch.workDim = launch.global.size();
  for (size_t axis = 0; axis < 3; ++axis) {
    header.launch.globalSize[axis] = along(launch.global, axis, 1);
    header.launch.globalOffset[axis] = along(launch.offset, axis, 0);
  }
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const LaunchArgument& argument = launch.arguments[i];
    bytes.resize((bytes.size() / kCpuScratchAlignment + 1) * kCpuScratchAlignment);
    header.arguments.at(i) = {bytes.size(), argument.kind == Kind::Image ? describeImage(argument) : CpuImage{}};
    bytes.append(argument.bytes.begin(), argument.bytes.end());
  }
  return header;
}

}  // namespace

EmulatedArm::EmulatedArm() : folder_(makeScratchFolder()) {
  mustRun({"clang++-22", "--target=aarch64-linux-gnu", "-std=c++20", "-fuse-ld=lld", "-I", sourcePath(""),
           sourcePath("tests/arm/guest/main.cpp"), "-Wl,--as-needed", "-o", folder_ + "/guest"});
}

BuildResult EmulatedArm::build(const std::string& source, const std::string& options) {
  BuildResult program = compiler_.build({.units = {{.source = source, .options = options}}});
  if (program.status != BuildStatus::Success) throw std::runtime_error(program.log);
  return program;
}

std::vector<Bytes> EmulatedArm::run(const BuildResult& program, const std::string& kernel, const Launch& launch) {
  const auto signature = std::ranges::find(program.kernels, kernel, &KernelSignature::name);
  if (signature == program.kernels.end()) throw std::runtime_error("the program has no kernel " + kernel);
  const VariantResult variant = compiler_.compile({.programKey = programKey(program.ir),
                                                   .kernel = kernel,
                                                   .specialization = specialize(*signature, launch),
                                                   .target = {.name = "neon"}},
                                                  program.ir);
  if (!variant.succeeded) throw std::runtime_error(variant.log);
  writeFile(folder_ + "/kernel.so", variant.code);

  std::string bytes(sizeof(LaunchFile), '\0');
  const LaunchFile header = layOut(launch, bytes);
  std::memcpy(bytes.data(), &header, sizeof header);
  writeFile(folder_ + "/launch", bytes);
  mustRun({"qemu-aarch64", "-cpu", "cortex-a53", "-L", "/usr/aarch64-linux-gnu", folder_ + "/guest",
           folder_ + "/kernel.so", folder_ + "/launch"});

  bytes = readFile(folder_ + "/launch");
  std::vector<Bytes> contents;
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    const LaunchArgument& argument = launch.arguments[i];
    const char* first = bytes.data() + header.arguments[i].start;
    contents.emplace_back(first, first + (argument.kind == Kind::Value ? 0 : argument.bytes.size()));
  }
  return contents;
}

}  // namespace cl2cm::test
