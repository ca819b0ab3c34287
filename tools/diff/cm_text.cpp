#include <stdexcept>

#include "common/contract/compiler_client.h"
#include "common/contract/kernel_dump.h"
#include "common/system/files.h"
#include "tools/diff/recorder.h"

namespace cl2cm::diff {
namespace {

std::string translate(CompilerClient& compiler, const KernelReport& kernel) {
  try {
    const BuildResult built = compiler.build(*kernel.program);
    if (built.status != BuildStatus::Success) return built.log;
    const VariantResult result = compiler.compile(
        {programKey(built.ir), "", kernel.name, kernel.exhibit->specialization, {TargetKind::CmText}}, built.ir);
    return result.succeeded ? result.code : result.log;
  } catch (const std::exception& error) {
    return std::string("No CM to show: ") + error.what();
  }
}

}  // namespace

void addCmText(Report& report, const std::string& overrideDirectory) {
  CompilerClient compiler;
  for (auto& [key, kernel] : report.kernels) {
    if (!kernel.exhibit) continue;
    const auto edited = overrideDirectory.empty()
                            ? std::nullopt
                            : support::readFile(overrideDirectory + "/" + fileNameOf(key.name) + ".cpp");
    kernel.exhibit->cm = edited ? *edited : translate(compiler, kernel);
  }
}

}  // namespace cl2cm::diff
