// Programs of CM that was compiled for the host.
#include <dlfcn.h>
#include <sys/mman.h>

#include <atomic>
#include <system_error>

#include "common/contract/compiler_client.h"
#include "common/system/files.h"
#include "emulators/cm_device/program.h"

namespace cl2cm::cmrt {
namespace {

// The loader takes two libraries of one path for the same, and descriptor numbers come back. So each path spells
// a serial number in steps that lead nowhere.
std::string uniquePath(int descriptor) {
  static std::atomic<uint64_t> serial = 0;
  std::string path = "/proc/self/../self/fd/";
  for (uint64_t bits = ++serial; bits != 0; bits /= 2) path += bits % 2 != 0 ? "./" : ".//";
  return path + std::to_string(descriptor);
}

std::string compile(std::string_view text, const GpuTarget& gpu) {
  const VariantTarget target{.kind = TargetKind::SoftwareDevice,
                             .name = std::string(gpu.name),
                             .cm = SourceFile{"program", std::string(text)}};
  VariantResult result = CompilerClient().compile({.target = target}, "");
  if (!result.succeeded) throw std::runtime_error(result.log);
  return std::move(result.code);
}

class HostCode final : public KernelCode {
 public:
  HostCode(std::string name, const cm_detail::KernelEntry& entry) : name_(std::move(name)), entry_(entry) {
    parameters.assign(entry.parameters, entry.parameters + entry.parameterCount);
  }

  std::optional<std::string> run(ThreadSpace dispatch) const override {
    dispatch.entry = &entry_;
    const std::optional<std::string> failure = execute(dispatch);
    return failure ? std::optional("kernel " + name_ + ": " + *failure) : std::nullopt;
  }

 private:
  std::string name_;
  const cm_detail::KernelEntry& entry_;
};

class HostLibrary final : public DeviceProgram {
 public:
  explicit HostLibrary(std::string_view code) {
    const support::Descriptor file(memfd_create("cl2cm-cm", MFD_CLOEXEC));
    if (!file || !support::writeAll(file.get(), code)) throw std::system_error(errno, std::generic_category(), "memfd");
    library_ = dlopen(uniquePath(file.get()).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library_ == nullptr) throw std::runtime_error(dlerror());
  }
  HostLibrary(const HostLibrary&) = delete;
  ~HostLibrary() override { dlclose(library_); }

  std::unique_ptr<KernelCode> findKernel(const std::string& name) const override {
    const auto* entry =
        static_cast<const cm_detail::KernelEntry*>(dlsym(library_, ("cl2cm_cm_kernel_" + name).c_str()));
    if (entry == nullptr || entry->abiVersion != cm_detail::kDeviceAbiVersion) return nullptr;
    return std::make_unique<HostCode>(name, *entry);
  }

 private:
  void* library_ = nullptr;
};

}  // namespace

// Takes what the compiler made for the software device, or CM text with its contract.
std::unique_ptr<DeviceProgram> loadProgram(std::string_view code, const GpuTarget& gpu, std::string_view) {
  if (code.starts_with("CISA"))
    throw std::runtime_error("this device takes CM text; libcl2cm-cmrt-sim.so runs a GPU binary");
  return std::make_unique<HostLibrary>(code.starts_with("\177ELF") ? std::string(code) : compile(code, gpu));
}

const GpuTarget& defaultGpu() { return *findGpuTarget("skl"); }

}  // namespace cl2cm::cmrt
