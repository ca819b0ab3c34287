#include "runtime_shim/gpu_backend/backend.h"

#include <algorithm>

#include "common/contract/build_options.h"
#include "common/contract/cl_names.h"
#include "common/contract/kernel_dump.h"
#include "common/system/hash.h"
#include "common/system/settings.h"
#include "runtime_shim/gpu_backend/kernel.h"
#include "runtime_shim/gpu_backend/overrides.h"
#include "runtime_shim/gpu_backend/residence.h"

namespace cl2cm::runtime::gpu {
namespace {

// Offsets into a surface have 32 bits, and a sign.
constexpr uint64_t kMaxSurfaceBytes = (uint64_t{2} << 30) - kPageBytes;
constexpr size_t kMaxNameLength = 63;

DeviceInfo describe(const GpuFacts& gpu) {
  const std::string family = " (" + std::string(gpu.target->family) + ")";
  return {.backend = gpu.backend,
          .name = gpu.deviceName.substr(0, kMaxNameLength - family.size()) + family,
          .type = gpu.isHardware ? cl_device_type{CL_DEVICE_TYPE_GPU} : cl_device_type{CL_DEVICE_TYPE_CPU},
          .identity = support::hashHex({gpu.backend, gpu.identity, cmToolchainIdentity(gpu.code)}),
          .features = {.doubles = gpu.target->doubles},
          .pageAlignedMemory = true,
          .dedicatedLocalMemory = true,
          .unifiedMemory = gpu.isIntegrated,
          .computeUnits = std::max(gpu.executionUnits, 1u),
          .clockMegahertz = gpu.megahertz,
          .imageRowAlignment = 64,
          .localMemoryBytes = kCmMaxSlmBytes,
          .maxAllocationBytes = std::min(gpu.maxAllocationBytes - kPageBytes, kMaxSurfaceBytes)};
}

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(Services& services) : services_(services) {}

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Variant> load(const BuiltProgram& program, const KernelSignature& kernel,
                                const Specialization& specialization) override {
    try {
      return module_.loadVariant({*this, services_, *gpu_.facts().target, program, kernel,
                                  [&] { return compileAndLoad(program, kernel, specialization); }});
    } catch (const std::runtime_error& error) {
      throw Error{CL_OUT_OF_RESOURCES, error.what()};
    }
  }

  bool provideMemory(Allocation& allocation) override { return provideSharedMemory(gpu_, allocation); }

  void syncToHost(Allocation& allocation, bool willWrite) override {
    // A transfer need not wait for an unrelated kernel then.
    if (!hasCopy(allocation)) return;
    const auto lock = gpu_.lock();
    gpu::syncToHost(gpu_, allocation, willWrite);
  }

  void releaseMemory(Allocation& allocation) noexcept override {
    const auto lock = gpu_.lock();
    release(gpu_, allocation);
  }

  void afterFork() noexcept override { gpu_.afterFork(); }

 private:
  std::unique_ptr<Variant> compileAndLoad(const BuiltProgram& program, const KernelSignature& kernel,
                                          const Specialization& specialization) {
    const auto compile = [this, &program, &kernel, &specialization](const VariantTarget& target) {
      VariantResult result = services_.compile(program, kernel, specialization, target);
      if (!result.succeeded) throw Error{CL_OUT_OF_RESOURCES, result.log};
      return result;
    };
    const auto dumped = [&](const std::string& cm) {
      if (!dump_.empty()) dumpKernel(dump_, kernel.name, program.request, program.result, cm);
      const CmSource source = readCmSource(kernel.name + ".cpp", cm);
      return KernelText{source, source.contracts[0]};
    };
    const GpuFacts& facts = gpu_.facts();
    VariantTarget target{.kind = TargetKind::CmText,
                         .name = std::string(facts.target->name),
                         .maxGangsPerGroup = std::min(facts.maxThreadsPerGroup, kCmMaxThreadsPerGroup),
                         .flushesDenormals = mayFlushDenormals(program.request)};
    // The translation is dumped before it is compiled, which may fail.
    std::optional<KernelText> edited;
    if (!dump_.empty() || !override_.empty()) {
      const std::string name = dumped(compile(target).code).contract.kernel;
      if (!override_.empty()) edited = findOverride(override_, name, program, kernel, specialization);
    }
    if (edited) {
      support::warn("kernel " + kernel.name + " runs from " + edited->source.name);
      target.cm = SourceFile{edited->source.name, edited->source.text};
    }
    target.kind = facts.code;
    if (!facts.exactDevice.empty()) target.name += ":" + facts.exactDevice;
    target.toolchain = cmToolchainIdentity(target.kind);
    target.emulatorPrefix = facts.emulatorPrefix;
    VariantResult compiled = compile(target);
    KernelText text = edited ? std::move(*edited) : dumped(compiled.cm);
    target.optimize = true;
    return loadKernel(gpu_, std::move(text), std::move(compiled), std::bind_front(compile, target));
  }

  Services& services_;
  const GpuModule module_ = openModule();
  Gpu& gpu_ = *module_.gpu;
  const DeviceInfo info_ = describe(gpu_.facts());
  const std::string dump_ = support::setting(support::Setting::Dump);
  const std::string override_ = support::setting(support::Setting::Override);
};

}  // namespace
}  // namespace cl2cm::runtime::gpu

extern "C" [[gnu::visibility("default")]] void cl2cmCreateBackend(cl2cm::runtime::Services& services,
                                                                  std::vector<cl2cm::runtime::Backend*>& devices,
                                                                  std::string& whyNot) {
  try {
    devices.push_back(new cl2cm::runtime::gpu::GpuBackend(services));
  } catch (const cl2cm::runtime::Error& error) {
    whyNot = error.message.empty() ? cl2cm::errorName(error.code) : error.message;
  } catch (const std::exception& error) {
    whyNot = error.what();
  }
}
