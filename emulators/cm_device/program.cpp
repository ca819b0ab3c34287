#include "emulators/cm_device/program.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include <atomic>
#include <system_error>

#include "common/contract/compiler_client.h"
#include "common/system/files.h"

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

}  // namespace

Program::Program(std::string_view code, const GpuTarget& gpu) {
  std::string compiled;
  if (code.starts_with("CISA")) throw std::runtime_error("the software device takes CM text, not a GPU binary");
  if (!code.starts_with("\177ELF")) {
    compiled = compile(code, gpu);
    code = compiled;
  }
  const support::Descriptor file(memfd_create("cl2cm-cm", MFD_CLOEXEC));
  if (!file || !support::writeAll(file.get(), code)) throw std::system_error(errno, std::generic_category(), "memfd");
  library_ = dlopen(uniquePath(file.get()).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library_ == nullptr) throw std::runtime_error(dlerror());
}

Program::~Program() { dlclose(library_); }

const cm_detail::KernelEntry* Program::findKernel(const std::string& name) const {
  const auto* entry = static_cast<const cm_detail::KernelEntry*>(dlsym(library_, ("cl2cm_cm_kernel_" + name).c_str()));
  return entry != nullptr && entry->abiVersion == cm_detail::kDeviceAbiVersion ? entry : nullptr;
}

}  // namespace cl2cm::cmrt
