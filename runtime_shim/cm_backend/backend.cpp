// The back end that runs printed CM through CmDevice.
#include "runtime_shim/core/backend.h"

#include <algorithm>

#include "common/contract/build_options.h"
#include "common/contract/cl_names.h"
#include "common/contract/kernel_dump.h"
#include "common/system/hash.h"
#include "common/system/settings.h"
#include "runtime_shim/cm_backend/kernel.h"
#include "runtime_shim/cm_backend/overrides.h"
#include "runtime_shim/core/error.h"

namespace cl2cm::runtime::cm {
namespace {

constexpr uint32_t kThreadsPerExecutionUnit = 7;

DeviceInfo describe(const Device& device) {
  return {.backend = device.flavor.backend,
          .name = std::string(device.flavor.deviceName) + " (" + std::string(device.target().family) + ")",
          .type = device.flavor.isHardware ? cl_device_type{CL_DEVICE_TYPE_GPU} : cl_device_type{CL_DEVICE_TYPE_CPU},
          .identity =
              support::hashHex({device.flavor.backend, std::to_string(device.platform()),
                                cmToolchainIdentity(device.flavor.code), support::setting(support::Setting::CmEmu)}),
          .features = {.doubles = device.target().doubles},
          .pageAlignedMemory = true,
          .dedicatedLocalMemory = true,
          .computeUnits = std::max(device.hardwareThreads() / kThreadsPerExecutionUnit, 1u),
          .clockMegahertz = device.megahertz(),
          .imageRowAlignment = 64,
          .localMemoryBytes = kCmMaxSlmBytes,
          .maxAllocationBytes = (uint64_t{2} << 30) - kPageBytes};
}

class CmBackend final : public Backend {
 public:
  explicit CmBackend(Services& services) : services_(services) {}

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Variant> load(const BuiltProgram& program, const KernelSignature& kernel,
                                const Specialization& specialization) override {
    try {
      return device_.flavor.loadVariant({*this, services_, device_.target(), program, kernel,
                                         [&] { return compileAndLoad(program, kernel, specialization); }});
    } catch (const std::runtime_error& error) {
      throw Error{CL_OUT_OF_RESOURCES, error.what()};
    }
  }

  void syncToHost(Allocation& allocation, bool willWrite) override {
    // Such memory has no copy, and a transfer need not wait for an unrelated kernel.
    if (startsPage(allocation.data)) return;
    const auto lock = device_.lock();
    surfaces_.syncToHost(allocation, willWrite);
  }

  void releaseMemory(Allocation& allocation) noexcept override {
    const auto lock = device_.lock();
    surfaces_.release(allocation);
  }

  void afterFork() noexcept override { device_.afterFork(); }

 private:
  std::unique_ptr<Variant> compileAndLoad(const BuiltProgram& program, const KernelSignature& kernel,
                                          const Specialization& specialization) {
    const auto compile = [this, &program, &kernel, &specialization](const VariantTarget& target) {
      VariantResult result = services_.compile(program, kernel, specialization, target);
      if (!result.succeeded) throw Error{CL_OUT_OF_RESOURCES, result.log};
      return result;
    };
    const auto dumped = [&](const std::string& cm) {
      if (!dump_.empty()) dumpKernel(dump_, kernel.name, program.request, program.key, cm);
      const CmSource source = readCmSource(kernel.name + ".cpp", cm);
      return KernelText{source, source.contracts[0]};
    };
    VariantTarget target{.kind = TargetKind::CmText,
                         .name = std::string(device_.target().name),
                         .maxGangsPerGroup = device_.maxThreadsPerGroup(),
                         .flushesDenormals = mayFlushDenormals(program.request)};
    // The translation is dumped before it is compiled, which may fail.
    std::optional<KernelText> edited;
    if (!dump_.empty() || !override_.empty()) {
      const std::string name = dumped(compile(target).code).contract.kernel;
      if (!override_.empty()) edited = findOverride(override_, name, program.key, kernel, specialization);
    }
    if (edited) {
      support::warn("kernel " + kernel.name + " runs from " + edited->source.name);
      target.cm = SourceFile{edited->source.name, edited->source.text};
    }
    target.kind = device_.flavor.code;
    target.toolchain = cmToolchainIdentity(target.kind);
    target.emulatorPrefix = device_.flavor.emulatorPrefix;
    VariantResult compiled = compile(target);
    KernelText text = edited ? std::move(*edited) : dumped(compiled.cm);
    target.optimize = true;
    return loadKernel(device_, surfaces_, std::move(text), std::move(compiled), std::bind_front(compile, target));
  }

  Services& services_;
  Device device_;
  Surfaces surfaces_;
  const DeviceInfo info_ = describe(device_);
  const std::string dump_ = support::setting(support::Setting::Dump);
  const std::string override_ = support::setting(support::Setting::Override);
};

}  // namespace
}  // namespace cl2cm::runtime::cm

extern "C" [[gnu::visibility("default")]] cl2cm::runtime::Backend* cl2cmCreateBackend(
    cl2cm::runtime::Services& services, std::string& whyNot) {
  try {
    return new cl2cm::runtime::cm::CmBackend(services);
  } catch (const cl2cm::runtime::Error& error) {
    whyNot = error.message.empty() ? cl2cm::errorName(error.code) : error.message;
  } catch (const std::exception& error) {
    whyNot = error.what();
  }
  return nullptr;
}
