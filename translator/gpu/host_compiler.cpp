#include "translator/gpu/host_compiler.h"

#include <fstream>

#include "common/system/files.h"
#include "common/system/hash.h"

namespace cl2cm::toolchain {
namespace {

// The instruction sets of this processor, since the code is built for it.
std::string processorFeatures() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("flags") || line.starts_with("Features")) return line;
  }
  return "";
}

std::string compileShared(const std::string& text, const std::vector<std::string>& options) {
  const support::TempDirectory directory;
  support::writeFileAtomically(directory.file("kernel.cpp"), text);
  std::vector<std::string> argv{requireTool(hostCompiler()), "kernel.cpp", "-o", "kernel.so", "-shared", "-fPIC"};
  argv.insert(argv.end(), {"-w", "-ferror-limit=5", "-fwrapv", "-fsigned-char", "-fno-strict-aliasing",
                           "-fbracket-depth=4096", "-Wl,-Bsymbolic"});
  argv.insert(argv.end(), options.begin(), options.end());
  runToolChecked(argv, {.workingDirectory = directory.path()});
  return readProduct(directory.file("kernel.so"));
}

}  // namespace

const Tool& hostCompiler() {
  static const Tool& tool = *new Tool{{"clang++-22", "clang++"}, "clang-22"};
  return tool;
}

std::string hostCompilerIdentity() {
  return support::hashHex({toolIdentity(hostCompiler()), headerIdentity(), processorFeatures()});
}

std::string compileForSoftwareDevice(const CmSource& source, const GpuTarget& target, bool optimize) {
  std::string text = checkedText(source);
  for (const CmContract& contract : source.contracts) {
    text += "extern \"C\" __attribute__((visibility(\"default\"))) const cm_detail::KernelEntry cl2cm_cm_kernel_" +
            contract.kernel + " = cm_detail::Entry<::" + contract.kernel + ">::describe(" +
            std::to_string(contract.slmBytes) + (keepsDenormals(source.text) ? ", true);\n" : ", false);\n");
  }
  return compileShared(
      text, {"-std=c++20", optimize ? "-O2" : "-O0", "-march=native", "-ffp-contract=on", "-fvisibility=hidden",
             "-fno-exceptions", "-fno-rtti", "-fno-asynchronous-unwind-tables", "-fstack-clash-protection", "-nostdinc",
             "-nostdlib", "-s", "-fsanitize=integer-divide-by-zero", "-fsanitize-minimal-runtime",
             "-fno-sanitize-recover=all", "-fno-sanitize-link-runtime", "-isystem", headerDirectory(),
             "-DCM_GENX=" + std::to_string(target.generation)});
}

std::string compileForIntelEmulator(const CmSource& source, const std::string& prefix) {
  // Without its signature the emulator scrambles a kernel's floating-point arguments.
  std::string text = "#include <cm/cm.h>\n#include <shim_support.h>\n#line 1\n" + source.text + "\n\n";
  for (const CmContract& contract : source.contracts) text += "EXPORT_SIGNATURE(" + contract.kernel + ");\n";
  return compileShared(text, {"-std=c++17", "-O0", "-DCMRT_EMU", "-isystem", prefix + "/include/libcm", "-isystem",
                              prefix + "/include/libcm/cm", "-isystem", prefix + "/include/shim",
                              "-L" + prefix + "/lib", "-lcm", "-Wl,-rpath," + prefix + "/lib"});
}

}  // namespace cl2cm::toolchain
