// The back end that runs printed CM through CmDevice.
#include "runtime_shim/core/backend.h"

#include <sys/utsname.h>

#include <algorithm>

#include "common/contract/build_options.h"
#include "common/contract/kernel_dump.h"
#include "common/system/hash.h"
#include "common/system/settings.h"
#include "runtime_shim/cm_backend/kernel.h"
#include "runtime_shim/cm_backend/overrides.h"
#include "runtime_shim/cm_backend/self_test.h"
#include "runtime_shim/core/error.h"

namespace cl2cm::runtime::cm {
namespace {

constexpr uint32_t kThreadsPerExecutionUnit = 7;

DeviceInfo describe(const Device& device) {
  return {.backend = device.flavor.backend,
          .name = std::string(device.flavor.deviceName) + " (" + std::string(device.target().family) + ")",
          .type = device.flavor.isHardware ? cl_device_type{CL_DEVICE_TYPE_GPU} : cl_device_type{CL_DEVICE_TYPE_CPU},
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

  // Only a verdict is cached. What keeps the test from running may be gone the next time.
  void passSelfTest(Backend& cpu) {
    utsname system{};
    uname(&system);
    const std::string key =
        support::hashHex({"self-test", info_.name, std::to_string(device_.platform()), system.release,
                          cmToolchainIdentity(device_.flavor.code), support::setting(support::Setting::CmEmu)});
    const std::string verdict = services_.cached(key, [&] { return "=" + selfTest(services_, *this, cpu); });
    if (verdict.size() > 1) throw Error{CL_DEVICE_NOT_AVAILABLE, verdict.substr(1)};
  }

  // These stay off during the self-test, whose kernels are not the host's.
  void readUserSettings() {
    dump_ = support::setting(support::Setting::Dump);
    override_ = support::setting(support::Setting::Override);
  }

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
  std::string dump_;
  std::string override_;
};

}  // namespace
}  // namespace cl2cm::runtime::cm

extern "C" [[gnu::visibility("default")]] cl2cm::runtime::Backend* cl2cmCreateBackend(
    cl2cm::runtime::Services& services, cl2cm::runtime::Backend* cpu, std::string& whyNot) {
  std::unique_ptr<cl2cm::runtime::cm::CmBackend> backend;
  try {
    backend = std::make_unique<cl2cm::runtime::cm::CmBackend>(services);
    if (cpu != nullptr) backend->passSelfTest(*cpu);
    backend->readUserSettings();
    return backend.release();
  } catch (const cl2cm::runtime::Error& error) {
    whyNot = error.message.empty() ? "OpenCL error " + std::to_string(error.code) : error.message;
  } catch (const std::exception& error) {
    whyNot = error.what();
  }
  if (backend) whyNot = backend->info().name + " failed the self-test: " + whyNot;
  return nullptr;
}
