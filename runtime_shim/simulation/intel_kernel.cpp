#include "runtime_shim/simulation/intel_kernel.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <vector>

#include "common/contract/spirv_module.h"
#include "common/system/files.h"
#include "common/system/hash.h"

namespace cl2cm::runtime::gpu {
namespace {

using Shape = SurfaceState::Shape;

std::string compileWithOcloc(const BuildRequest& request, const GpuTarget& gpu) {
  if (request.units.size() != 1) throw std::runtime_error("ocloc does not link programs of several sources");
  const SourceUnit& unit = request.units[0];
  const support::TempDirectory directory;
  for (const SourceFile& header : unit.headers) {
    const std::filesystem::path name = std::filesystem::path(header.name).lexically_normal();
    if (name.is_absolute() || name.empty() || *name.begin() == "..") continue;
    support::makeDirectories(directory.file(("include" / name).parent_path().string()));
    support::writeFileAtomically(directory.file(("include" / name).string()), header.text);
  }
  support::writeFileAtomically(directory.file("program.cl"), unit.source);
  std::vector<std::string> command{support::requireTool(oclocFor(gpu)),
                                   "compile",
                                   "-device",
                                   std::string(gpu.name),
                                   "--format",
                                   "zebin",
                                   "-file",
                                   directory.file("program.cl"),
                                   "-options",
                                   "-I \"" + directory.file("include") + "\" -I . " + unit.options,
                                   "-output",
                                   "program",
                                   "-output_no_suffix",
                                   "-out_dir",
                                   directory.path()};
  if (isSpirv(unit.source)) command.emplace_back("-spirv_input");
  support::runToolChecked(
      command, {.workingDirectory = support::fileExists(unit.workingDirectory) ? unit.workingDirectory : ""});
  return readOclocProduct(directory.file("program"));
}

Shape shapeOf(const ArgInfo& argument) {
  switch (argument.kind == ArgKind::Image ? argument.imageType : 0) {
    case 0: return Shape::Buffer;
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return Shape::Image1DArray;
    case CL_MEM_OBJECT_IMAGE2D: return Shape::Image2D;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY: return Shape::Image2DArray;
    case CL_MEM_OBJECT_IMAGE3D: return Shape::Image3D;
    default: return Shape::Image1D;
  }
}

ZebinArgument argumentOf(const ArgInfo& info, const LaunchArg& argument) {
  if (info.kind == ArgKind::Value) return {.value = {static_cast<const char*>(argument.value), argument.size}};
  if (info.kind == ArgKind::LocalBuffer) return {.localBytes = static_cast<uint32_t>(argument.size)};
  if (argument.allocation == nullptr) return {.sampler = argument.sampler};
  SurfaceState memory{shapeOf(info), argument.data(), argument.size};
  if (info.kind == ArgKind::Image) {
    const CpuImage& image = argument.image;
    memory.extent = {static_cast<uint32_t>(image.width), static_cast<uint32_t>(image.height),
                     static_cast<uint32_t>(image.depth)};
    memory.rowPitch = image.rowPitch;
    memory.slicePitch = image.slicePitch;
    memory.channelOrder = argument.format.image_channel_order;
    memory.channelType = argument.format.image_channel_data_type;
  }
  return {.memory = memory};
}

// Where the host leaves it open, Intel's code gets the size that leaves the fewest lanes idle, in the longest rows.
std::array<uint32_t, 3> localSizeOf(const Launch& launch) {
  constexpr uint32_t kLargest = 256;
  constexpr uint32_t kLanes = 32;
  if (launch.localSizeGiven || launch.signature->observesGroup) return launch.localSize;
  std::array<uint32_t, 3> best{1, 1, 1};
  double bestUse = 0;
  for (uint32_t x = kLargest; x > 0; --x) {
    for (uint32_t y = launch.globalSize[0] % x == 0 ? kLargest / x : 0; y > 0; --y) {
      for (uint32_t z = launch.globalSize[1] % y == 0 ? kLargest / x / y : 0; z > 0; --z) {
        const uint32_t threads = (x * y * z + kLanes - 1) / kLanes;
        const double use = 1.0 * x * y * z / threads;
        if (launch.globalSize[2] % z != 0 || use <= bestUse) continue;
        best = {x, y, z};
        bestUse = use;
      }
    }
  }
  return best;
}

ZebinLaunch zebinLaunchOf(const Launch& launch) {
  if (launch.signature->hostArgCount() < launch.signature->args.size() || !launch.sharedAllocations.empty() ||
      std::ranges::any_of(launch.args, [](const LaunchArg& argument) { return argument.lead > 0; }))
    throw std::runtime_error("Intel's code gets neither program-scope variables nor pointers into shared memory here");
  ZebinLaunch result{.dimensions = launch.workDim, .localSize = localSizeOf(launch)};
  for (size_t d = 0; d < 3; ++d) {
    if (launch.globalSize[d] % result.localSize[d] != 0 || launch.globalSize[d] + launch.globalOffset[d] > UINT32_MAX)
      throw std::runtime_error("the range is too large, or no multiple of the group");
    result.groups[d] = launch.globalSize[d] / result.localSize[d];
    result.globalOffset[d] = launch.globalOffset[d];
  }
  for (size_t i = 0; i < launch.signature->args.size(); ++i)
    result.arguments.push_back(argumentOf(launch.signature->args[i], launch.args[i]));
  return result;
}

}  // namespace

IntelKernel::IntelKernel(Simulator& simulator, Services& services, const GpuTarget& gpu, const BuiltProgram& program,
                         const KernelSignature& kernel) {
  std::string key = support::hashHex({"Intel's zebin", gpu.name, support::toolIdentity(oclocFor(gpu)), program.key});
  for (const SourceUnit& unit : program.request.units) key = support::hashHex({key, unit.source, unit.options});
  std::optional<std::string> zebin = services.recall(key);
  if (!zebin) services.remember(key, zebin.emplace(compileWithOcloc(program.request, gpu)));
  kernel_ = simulator.loadZebin(gpu.name, *zebin, kernel.name);
}

ExecutedCost IntelKernel::run(const Launch& launch) const { return kernel_->run(zebinLaunchOf(launch)); }

ExecutedCost IntelKernel::runOnCopies(const Launch& launch) const {
  struct alignas(128) Line {
    std::byte bytes[128];
  };
  std::map<const Allocation*, std::vector<Line>> copies;
  ZebinLaunch copied = zebinLaunchOf(launch);
  for (size_t i = 0; i < copied.arguments.size(); ++i) {
    const Allocation* allocation = launch.args[i].allocation;
    if (allocation == nullptr) continue;
    const auto [copy, isNew] = copies.try_emplace(allocation, allocation->size / sizeof(Line) + 1);
    if (isNew) std::memcpy(copy->second.data(), allocation->data, allocation->size);
    copied.arguments[i].memory.data = reinterpret_cast<std::byte*>(copy->second.data()) + launch.args[i].offset;
  }
  return kernel_->run(copied);
}

}  // namespace cl2cm::runtime::gpu
