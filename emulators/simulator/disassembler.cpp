#include "emulators/simulator/disassembler.h"

#include <dlfcn.h>

#include <memory>
#include <optional>
#include <sstream>

#include "common/system/files.h"
#include "common/system/installation.h"
#include "common/system/process.h"

namespace cl2cm::sim {
namespace {

// The kernel view of IGA's kv.h.
struct KernelView {
  void* (*create)(uint32_t platform, const void* code, size_t size, int* status, char* errors, size_t capacity,
                  uint32_t scoreboardMode);
  void (*destroy)(void* view);
  int32_t (*sizeAt)(const void* view, int32_t address);
  size_t (*syntaxAt)(const void* view, int32_t address, char* text, size_t capacity, uint32_t options, void* labeller,
                     void* context);
};

KernelView openLibrary() {
  void* library = dlopen("libiga64.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) library = dlopen("libiga64.so.2", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Fault("the simulator needs Intel's IGA library, libiga64; install the package libigc1");
  KernelView view{};
  auto bind = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    if (function == nullptr) throw Fault(std::string("libiga64 has no function ") + name);
  };
  bind(view.create, "kv_create");
  bind(view.destroy, "kv_delete");
  bind(view.sizeAt, "kv_get_inst_size");
  bind(view.syntaxAt, "kv_get_inst_syntax");
  return view;
}

std::vector<AssemblyLine> throughLibrary(const GpuModel& machine, std::string_view code) {
  constexpr uint32_t kHexFloats = 4;
  static const KernelView iga = openLibrary();
  char text[1024] = "";
  int status = 0;
  const std::unique_ptr<void, void (*)(void*)> view(
      iga.create(machine.igaPlatform, code.data(), code.size(), &status, text, sizeof text, 0), iga.destroy);
  if (!view || status != 0)
    throw Fault("IGA cannot decode this as code for " + std::string(machine.name) + ". " + text);
  std::vector<AssemblyLine> lines;
  for (int32_t address = 0, size; (size = iga.sizeAt(view.get(), address)) != 0; address += size) {
    iga.syntaxAt(view.get(), address, text, sizeof text, kHexFloats, nullptr, nullptr);
    lines.push_back({static_cast<uint32_t>(address), text});
  }
  return lines;
}

// The release that knows Xe2 needs a newer C library than the host's, so it runs as a program.
std::vector<AssemblyLine> throughProgram(const GpuModel& machine, std::string_view code) {
  const std::string unpacked = support::installedPath("lib/cl2cm/current-gpu/iga64");
  const std::optional<std::string> program = support::fileExists(unpacked) ? unpacked : support::findProgram("iga64");
  const support::TempDirectory directory;
  support::writeFileAtomically(directory.file("code"), code);
  support::ProcessResult result;
  if (program) {
    result =
        support::runProcess({*program, "-d", "-p=" + std::string(machine.igaName), "-Xprint-pc", "-Xprint-hex-floats",
                             "-Xno-print-bfnexprs", "-Xno-print-ldst", directory.file("code")});
  }
  if (!result.succeeded()) {
    throw Fault("no iga64 here can decode this as code for " + std::string(machine.name) +
                "; `scripts/install-packages current-gpu` unpacks a current one\n" + result.errors);
  }
  std::vector<AssemblyLine> lines;
  std::istringstream listing(result.output);
  for (std::string line; std::getline(listing, line);) {
    if (!line.starts_with("/* [")) continue;
    lines.push_back({static_cast<uint32_t>(std::stoul(line.substr(4), nullptr, 16)), line.substr(line.find("*/") + 2)});
  }
  return lines;
}

}  // namespace

std::vector<AssemblyLine> disassemble(const GpuModel& machine, std::string_view code) {
  return machine.family >= Family::Xe2 ? throughProgram(machine, code) : throughLibrary(machine, code);
}

}  // namespace cl2cm::sim
