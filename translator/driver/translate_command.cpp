// cl2cm translate: OpenCL C to CM.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cerrno>
#include <cstring>

#include "common/contract/gpu_target.h"
#include "common/contract/variables_setup.h"
#include "common/system/files.h"
#include "common/system/settings.h"
#include "translator/cm/host_program.h"
#include "translator/cm/report/report.h"
#include "translator/driver/launch_options.h"
#include "translator/driver/program.h"
#include "translator/driver/subcommands.h"

namespace cl2cm::driver {
namespace {

void print(int descriptor, std::string_view text) {
  if (!support::writeAll(descriptor, text))
    throw InputError(std::string("error: cannot write: ") + std::strerror(errno));
}

bool areDifferentFiles(const std::vector<std::string>& paths) {
  for (size_t i = 0; i < paths.size(); ++i) {
    for (size_t other = 0; other < i; ++other) {
      if (isSameFile(paths[i], paths[other])) return false;
    }
  }
  return true;
}

void warnOfDoubles(const cm::KernelSummary& kernel) {
  if (!kernel.signature.usesDoubles) return;
  support::warn("kernel " + kernel.signature.name + " assumes a GPU with double precision (--target names another)");
}

// Nothing but the host can fill the buffer of the program's variables.
std::string setupOfVariables(const ProgramVariables& variables, const std::string& hostPath) {
  if (variables.size == 0) return "";
  if (!variables.pointers.empty())
    throw InputError("error: a program-scope variable that starts as a pointer cannot be ported to CM");
  if (hostPath.empty())
    support::warn("the program's variables lie in the buffer program_variables, which --emit-host shows how to fill");
  return "\n" + printVariablesSetup("", variables);
}

}  // namespace

int translate(int argc, char** argv) {
  std::string path;
  std::string outputPath;
  std::string hostPath;
  std::string htmlPath;
  std::string target;
  bool report = false;
  cm::TranslateOptions form{.splitsRanges = false};
  CLI::App app("Translates OpenCL C kernels to CM.", "cl2cm translate");
  app.footer("-D, -U, -I, -cl-*, -w and -Werror mean what they do to clBuildProgram.");
  app.add_option("file", path, "The OpenCL C source, or a SPIR-V module")->required()->type_name("FILE.cl");
  app.add_option("-o,--output", outputPath, "Where the CM goes (default: standard output)")->type_name("OUT.cpp");
  app.add_option("--target", target, "Use only what this GPU has (default: one with double precision)")
      ->check(CLI::IsMember(gpuTargetNames()));
  app.add_flag("--standalone", form.standalone, "Paste the helpers in, instead of including cl2cm_helpers.h");
  app.add_flag("--report", report, "Say what became of each source line; on standard error unless -o is given");
  app.add_option("--html", htmlPath, "Also write a page with the OpenCL, its remarks and the CM side by side")
      ->type_name("FILE");
  app.add_option("--emit-host", hostPath, "Also write a CmDevice or Level Zero host for the kernels")
      ->type_name("FILE");
  const LaunchOptions launch(app);

  std::vector<std::string> words(argv + 1, argv + argc);
  const std::vector<std::string> buildOptions = extractBuildOptions(words);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (outputPath == "-") outputPath.clear();
  if (!areDifferentFiles({path, outputPath, hostPath, htmlPath})) {
    print(STDERR_FILENO, "error: the source, the output, the host and the page must be different files\n");
    return 2;
  }

  std::optional<std::string> source = support::readFile(path);
  if (!source) throw InputError("error: cannot read " + path + ": " + std::strerror(errno));
  const frontend::Result program = buildProgram({.source = *source,
                                                 .fileName = path,
                                                 .splitOptions = buildOptions,
                                                 .doubles = target.empty() || findGpuTarget(target)->doubles});
  print(STDERR_FILENO, program.log);
  if (!program.ok()) return program.status == frontend::Status::InvalidOptions ? 2 : 1;

  VariantTarget wanted = launch.target(buildOptions);
  wanted.name = target;
  const cm::Translation translation =
      translateToCm(program.module, launch.chooseForCm(program.module, path), wanted, form);
  if (target.empty()) std::ranges::for_each(translation.kernels, warnOfDoubles);
  const std::string setup = setupOfVariables(program.variables, hostPath);
  const auto readSource = [&](const std::string& name) {
    return frontend::textOfSource(name == path ? *source : support::readFile(name).value_or(""));
  };
  // The CM goes last, so that failing to write another file leaves it as it was.
  if (!htmlPath.empty()) support::writeFileAtomically(htmlPath, cm::formatHtmlReport(translation, readSource));
  if (!hostPath.empty()) support::writeFileAtomically(hostPath, cm::hostProgram(translation.kernels) + setup);
  if (outputPath.empty()) {
    print(STDOUT_FILENO, translation.text);
  } else {
    support::writeFileAtomically(outputPath, translation.text);
  }
  if (!report) return 0;
  for (const cm::KernelSummary& kernel : translation.kernels) {
    print(outputPath.empty() ? STDERR_FILENO : STDOUT_FILENO, cm::formatReport(kernel, readSource));
  }
  return 0;
}

}  // namespace cl2cm::driver
