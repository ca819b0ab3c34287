#include "runtime_shim/core/host_cpu.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "common/system/files.h"

namespace cl2cm::runtime {
namespace {

// The whole file is slow to read on a machine with many cores.
std::string describeFirstProcessor() {
  const support::Descriptor file(open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC));
  std::string text = "\n";
  char chunk[2048];
  while (text.find("\n\n") == std::string::npos) {
    const ssize_t count = read(file.get(), chunk, sizeof chunk);
    if (count <= 0) break;
    text.append(chunk, count);
  }
  return text;
}

std::string field(const std::string& text, const std::string& name) {
  const size_t colon = text.find(": ", text.find("\n" + name + "\t"));
  return colon == std::string::npos ? "" : text.substr(colon + 2, text.find('\n', colon) - colon - 2);
}

}  // namespace

HostCpu describeHostCpu() {
  const std::string text = describeFirstProcessor();
  HostCpu cpu;
  cpu.name = field(text, "model name");
  cpu.identity = cpu.name + field(text, "flags") + field(text, "Features") + field(text, "CPU part");
  cpu.megahertz = static_cast<uint32_t>(std::strtoul(field(text, "cpu MHz").c_str(), nullptr, 10));
#if defined(__x86_64__)
  cpu.vectorBytes = __builtin_cpu_supports("avx512bw") ? 64 : __builtin_cpu_supports("avx2") ? 32 : 16;
#endif
  cpu.identity += std::to_string(cpu.vectorBytes);
  return cpu;
}

}  // namespace cl2cm::runtime
