#include "translator/gpu/emulator_compiler.h"

#include <fmt/format.h>

#include "common/system/files.h"

namespace cl2cm::toolchain {
namespace {

std::string compileShared(const std::string& text, std::vector<std::string> options) {
  const support::TempDirectory directory;
  support::writeFileAtomically(directory.file("kernel.cpp"), text);
  options.insert(options.begin(), {requireTool(CmTools().hostCompiler), "kernel.cpp", "-o", "kernel.so", "-shared",
                                   "-fPIC", "-ferror-limit=5", "-fsigned-char", "-fno-strict-aliasing",
                                   "-fbracket-depth=4096", "-Wl,-Bsymbolic"});
  support::runToolChecked(options, {.workingDirectory = directory.path()});
  return support::readProduct(directory.file("kernel.so"));
}

}  // namespace

std::string compileForSoftwareDevice(const CmSource& source, const GpuTarget& target, bool optimize) {
  std::string text = checkedText(source);
  for (const CmContract& contract : source.contracts) {
    text += fmt::format(
        "extern \"C\" __attribute__((visibility(\"default\"))) const cm_detail::KernelEntry cl2cm_cm_kernel_{0} = "
        "cm_detail::Entry<::{0}>::describe({1}, {2});\n",
        contract.kernel, contract.slmBytes, source.keepsDenormals());
  }
  std::vector<std::string> options = dialectOptions(source, target);
  options.insert(options.end(),
                 {optimize ? "-O2" : "-O0", "-march=native", "-fvisibility=hidden", "-fno-exceptions", "-fno-rtti",
                  "-fno-asynchronous-unwind-tables", "-fstack-clash-protection", "-nostdinc", "-nostdlib", "-s",
                  "-fsanitize=integer-divide-by-zero", "-fsanitize-minimal-runtime", "-fno-sanitize-recover=all",
                  "-fno-sanitize-link-runtime"});
  if (source.contracts[0].version > 1) options.emplace_back("-fsanitize=signed-integer-overflow");
  return compileShared(text, std::move(options));
}

std::string compileForIntelEmulator(const CmSource& source, const std::string& prefix) {
  // Without its signature the emulator scrambles a kernel's floating-point arguments.
  std::string text = "#include <cm/cm.h>\n#include <shim_support.h>\n#line 1\n" + source.text + "\n\n";
  for (const CmContract& contract : source.contracts) text += "EXPORT_SIGNATURE(" + contract.kernel + ");\n";
  return compileShared(text, {"-std=c++17", "-w", "-O0", "-DCMRT_EMU", "-isystem", prefix + "/include/libcm",
                              "-isystem", prefix + "/include/libcm/cm", "-isystem", prefix + "/include/shim", "-iquote",
                              cmHeaderDirectory(), "-L" + prefix + "/lib", "-lcm", "-Wl,-rpath," + prefix + "/lib"});
}

}  // namespace cl2cm::toolchain
