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
#include "translator/gpu/gpu_compiler.h"

namespace cl2cm::runtime::cm {
namespace {

constexpr uint32_t kThreadsPerExecutionUnit = 7;
constexpr uint32_t kNarrowestGang = 8;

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
      try {
        return loadGang(program, kernel, specialization, 0);
      } catch (const toolchain::SpillError&) {
        support::warn("kernel " + kernel.name +
                      " spills registers, so a thread gets 8 work-items, and no more are in lock-step");
        return loadGang(program, kernel, specialization, kNarrowestGang);
      }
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
                          device_.flavor.compilerIdentity(), support::setting(support::Setting::CmEmu)});
    const std::string verdict = services_.cached(key, [&] { return "=" + selfTest(services_, *this, cpu); });
    if (verdict.size() > 1) throw Error{CL_DEVICE_NOT_AVAILABLE, verdict.substr(1)};
  }

  // These stay off during the self-test, whose kernels are not the host's.
  void readUserSettings() {
    dump_ = support::setting(support::Setting::Dump);
    override_ = support::setting(support::Setting::Override);
  }

 private:
  // Zero leaves the work-items of a thread to the compiler.
  std::unique_ptr<Variant> loadGang(const BuiltProgram& program, const KernelSignature& kernel,
                                    const Specialization& specialization, uint32_t items) {
    KernelText text = translate(program, kernel, specialization, items);
    if (!dump_.empty()) dumpKernel(dump_, kernel.name, program.request, program.key, text.source.text);
    if (!override_.empty()) {
      if (auto edited = findOverride(override_, text.contract.kernel, program.key, kernel, specialization)) {
        support::warn("kernel " + kernel.name + " runs from " + edited->source.name);
        text = std::move(*edited);
      }
    }
    return loadKernel(device_, surfaces_, services_, std::move(text));
  }

  KernelText translate(const BuiltProgram& program, const KernelSignature& kernel, const Specialization& specialization,
                       uint32_t items) {
    VariantResult result = services_.compile(program, kernel, specialization,
                                             {.kind = TargetKind::CmText,
                                              .name = std::string(device_.target().name),
                                              .gangCols = items,
                                              .maxGangsPerGroup = device_.maxThreadsPerGroup(),
                                              .flushesDenormals = mayFlushDenormals(program.request)});
    if (!result.succeeded) throw Error{CL_OUT_OF_RESOURCES, result.log};
    toolchain::CmSource source = toolchain::readCmSource(kernel.name + ".cpp", std::move(result.code));
    return {source, source.contracts[0]};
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
