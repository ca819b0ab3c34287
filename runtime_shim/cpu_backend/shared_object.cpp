#include "runtime_shim/cpu_backend/shared_object.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>

#include "common/system/files.h"
#include "runtime_shim/core/disk_cache.h"
#include "runtime_shim/core/error.h"
#include "runtime_shim/core/fork_safety.h"

namespace cl2cm::runtime {
namespace {

constexpr int kFlags = RTLD_NOW | RTLD_LOCAL;

// dlopen hands back whatever it once loaded under the same name, and descriptors are reused. So each load spells its
// path differently. It names the process because a debugger would take /proc/self for its own.
std::string uniquePath(int fd) {
  static std::atomic<uint64_t> loads = 0;
  char process[32];
  const ssize_t length = readlink("/proc/self", process, sizeof process);
  std::string path = "/proc/" + (length > 0 ? std::string(process, length) : "self") + "/fd/";
  for (uint64_t bits = ++loads; bits > 0; bits /= 2) path += bits % 2 ? "./" : "/";
  return path + std::to_string(fd);
}

void* loadFromMemory(const std::string& name, std::string_view bytes) {
  const support::Descriptor file(memfd_create(name.substr(0, 200).c_str(), MFD_CLOEXEC));
  return file && support::writeAll(file.get(), bytes) ? dlopen(uniquePath(file.get()).c_str(), kFlags) : nullptr;
}

// For sandboxes without /proc or without executable anonymous files.
void* loadFromTemporaryFile(std::string_view bytes) {
  const support::TempDirectory folder;
  support::writeFileAtomically(folder.file("kernel.so"), bytes);
  return dlopen(folder.file("kernel.so").c_str(), kFlags);
}

}  // namespace

SharedObject::SharedObject(const std::string& name, std::string_view bytes) {
  if (!fitsFileSizeLimit(bytes.size()))
    throw Error{CL_OUT_OF_RESOURCES, "kernel " + name + " exceeds the file size limit"};
  const auto loading = delayForks();
  handle_ = loadFromMemory(name, bytes);
  if (!handle_) handle_ = loadFromTemporaryFile(bytes);
  if (!handle_) throw Error{CL_OUT_OF_RESOURCES, "cannot load kernel " + name + ": " + dlerror()};
}

SharedObject::~SharedObject() {
  const auto unloading = delayForks();
  dlclose(handle_);
}

const void* SharedObject::symbol(const char* name) const {
  const void* address = dlsym(handle_, name);
  if (!address) throw Error{CL_INVALID_PROGRAM_EXECUTABLE, std::string("a compiled kernel lacks the symbol ") + name};
  return address;
}

}  // namespace cl2cm::runtime
