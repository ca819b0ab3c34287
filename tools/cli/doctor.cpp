// cl2cm doctor: the machine, the toolchains and the back ends, for a bug report.
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <glob.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "common/contract/cm_source.h"
#include "common/contract/compiler_client.h"
#include "common/contract/gpu_target.h"
#include "common/system/files.h"
#include "common/system/installation.h"
#include "common/system/settings.h"
#include "tools/cli/checkup.h"
#include "tools/cli/commands.h"
#include "tools/tally/tally.h"

namespace cl2cm::cli {
namespace {

constexpr auto npos = std::string::npos;

constexpr const char* kTrialKernel = R"(// cl2cm contract 1
//   kernel trial args=1
//   param out buffer arg=0
// end of contract
#include <cm/cm.h>
extern "C" _GENX_MAIN_ void trial(SurfaceIndex out [[type("buffer_t")]]) {
  write(out, 0, vector<uint, 8>(cm_group_id(0)));
}
)";

// Prints each part as it becomes known, and keeps the whole.
class Transcript {
 public:
  void line(const std::string& text) {
    puts(text.c_str());
    fflush(stdout);
    text_ += text + "\n";
  }
  void row(const std::string& label, std::string text) {
    while (text.ends_with('\n')) text.pop_back();
    for (size_t at = 0; (at = text.find('\n', at)) != npos;) text.insert(++at, 17, ' ');
    line(fmt::format("  {:14} {}", label, text));
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

// The rest of the first line that has `key`, without the punctuation around it.
std::string lineAfter(const std::string& text, const std::string& key) {
  const size_t at = text.find(key);
  const size_t begin = at == npos ? npos : text.find_first_not_of(" \t:=\"", at + key.size());
  return begin == npos ? "unknown" : text.substr(begin, text.find_first_of("\"\n", begin) - begin);
}

std::string fieldOf(const std::string& path, const std::string& key) {
  return lineAfter(support::readFile(path).value_or(""), key);
}

void showSystem(Transcript& out) {
  utsname system{};
  uname(&system);
  out.line("System");
  out.row("os", fieldOf("/etc/os-release", "PRETTY_NAME") + ", " + system.sysname + " " + system.release + ", " +
                    system.machine);
  out.row("processor", fieldOf("/proc/cpuinfo", "model name"));
  glob_t nodes{};
  glob("/sys/class/drm/renderD*", 0, nullptr, &nodes);
  for (size_t i = 0; i < nodes.gl_pathc; ++i) {
    const std::string path = nodes.gl_pathv[i];
    const std::string node = "/dev/dri" + path.substr(path.rfind('/'));
    out.row("gpu", node + ", PCI " + fieldOf(path + "/device/uevent", "PCI_ID") + ", driver " +
                       fieldOf(path + "/device/uevent", "DRIVER") +
                       (access(node.c_str(), R_OK | W_OK) == 0 ? "" : ", not accessible: join the group render"));
  }
  if (nodes.gl_pathc == 0) out.row("gpu", "no render node");
  globfree(&nodes);
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (std::string_view(*variable).starts_with("CL2CM_")) out.row("environment", *variable);
  }
}

void showTool(Transcript& out, const support::Tool& tool, bool hasVersion, const std::string& whenMissing = "") {
  const std::optional<std::string> path = support::findTool(tool);
  if (!path)
    return out.row(tool.names[0], "not found; " + (whenMissing.empty() ? "install " + tool.package : whenMissing));
  try {
    out.row(tool.names[0],
            *path + (hasVersion ? ", " + lineAfter(support::runTool({*path, "--version"}, {}).output, "version") : ""));
  } catch (const support::ToolchainError& error) {
    out.row(tool.names[0], error.what());
  }
}

void showToolchains(Transcript& out) {
  out.line("Toolchains");
  const std::string compiler = support::compilerPath();
  out.row("cl2cm-compiler", support::fileExists(compiler) ? compiler : "not found; install cl2cm-compiler");
  const CmTools tools;
  showTool(out, tools.hostCompiler, true);
  showTool(out, tools.cmc, true, "optional");
  showTool(out, tools.ocloc, false);
  CompilerClient client;
  for (const GpuTarget& target : kGpuTargets) {
    std::string outcome =
        std::string("a trial kernel compiles to a ") + (target.hasCmDevice() ? "CISA container" : "zebin");
    try {
      const VariantTarget trial{
          .kind = TargetKind::GpuBinary, .name = std::string(target.name), .cm = SourceFile{"trial.cpp", kTrialKernel}};
      if (const VariantResult result = client.compile({.target = trial}, ""); !result.succeeded) outcome = result.log;
    } catch (const std::runtime_error& error) {
      outcome = error.what();
    }
    out.row(std::string(target.name), outcome);
  }
}

struct Probe {
  bool works = false;
  std::string text;  // the device, or why there is none
  std::string note;
};

// A process has one back end, and a driver may crash, so each is opened by a child.
Probe probe(const std::string& backend) {
  const support::TempDirectory directory;
  const auto tally = session::Tally::create(directory.path());
  const support::ProcessResult result = support::runProcess(
      {support::installedPath("bin/cl2cm"), "doctor", "--probe"},
      {.timeLimit = std::chrono::minutes(2), .environment = runtimeEnvironment({backend}, directory.path())});
  if (result.succeeded()) return {true, result.output, tally->note()};
  if (result.exitCode != 1) return {false, "opening it " + result.describe() + "\n" + result.errors};
  const size_t cause = result.errors.find("': ");
  return {false, "unavailable: " + result.errors.substr(cause == npos ? 0 : cause + 3)};
}

// Adds those that have a real GPU to the list.
bool showBackends(Transcript& out, std::vector<std::string>& gpus) {
  out.line("Back ends");
  out.row("cpu", probe("cpu").text);
  for (const char* backend : {"cm", "level-zero"}) {
    const Probe found = probe(backend);
    out.row(backend, found.text);
    if (found.works) gpus.emplace_back(backend);
  }
  for (const char* backend : {"cm-emu", "sim"}) out.row(backend, probe(backend).text);
  const bool hasIntelEmulator = support::fileExists(support::installedPath("lib/cl2cm/libcl2cm-intel-emu.so"));
  out.row("intel-emu", hasIntelEmulator ? probe("intel-emu").text : "not built; optional");
  const Probe automatic = probe("auto");
  out.row("auto", automatic.text);
  if (!automatic.works) return false;
  const bool failed = automatic.note.find("self-test") != npos;
  out.row("self-test", automatic.note.empty() ? "passed" : failed ? automatic.note : "not run: " + automatic.note);
  return true;
}

bool showCheckups(Transcript& out, std::vector<std::string> backends) {
  if (const std::string wanted = support::setting(support::Setting::Backend); !wanted.empty() && wanted != "auto")
    backends = {wanted};
  if (backends.empty()) out.line("No back end has a GPU to run kernels on.");
  bool passed = !backends.empty();
  for (const std::string& backend : backends) {
    const Checkup checkup = checkUp(backend);
    out.line(checkup.text);
    passed &= checkup.passed;
  }
  return passed;
}

}  // namespace

Exit doctor(bool isFull) {
  const std::time_t now = std::time(nullptr);
  char report[64];
  std::strftime(report, sizeof report, "cl2cm-doctor-%Y%m%d-%H%M%S.txt", std::localtime(&now));
  if (isFull) checkWritable(report);
  Transcript out;
  out.line(std::string("cl2cm ") + support::version());
  showSystem(out);
  showToolchains(out);
  std::vector<std::string> gpus;
  bool isWell = showBackends(out, gpus);
  if (isFull) {
    isWell &= showCheckups(out, gpus);
    support::writeFileAtomically(report, out.text());
    out.line(std::string("All of this is in ") + report + ", for you to send us.");
  }
  return {isWell ? 0 : 1};
}

Exit describeDevice() {
  void* icd = dlopen(support::icdPath().c_str(), RTLD_NOW | RTLD_LOCAL);
  if (icd == nullptr) throw std::runtime_error(dlerror());
  const auto getPlatforms = reinterpret_cast<decltype(&clGetPlatformIDs)>(dlsym(icd, "clIcdGetPlatformIDsKHR"));
  cl_platform_id platform = nullptr;
  if (getPlatforms == nullptr || getPlatforms(1, &platform, nullptr) != CL_SUCCESS) return {1};
  const cl_icd_dispatch& api = **reinterpret_cast<const cl_icd_dispatch* const*>(platform);
  cl_device_id device = nullptr;
  if (api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) return {1};
  char name[256] = "";
  cl_uint units = 0;
  cl_device_fp_config doubles = 0;
  api.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, nullptr);
  api.clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr);
  api.clGetDeviceInfo(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, nullptr);
  printf("%s, %u compute units, %s\n", name, units, doubles != 0 ? "doubles" : "no doubles");
  return {0};
}

}  // namespace cl2cm::cli
