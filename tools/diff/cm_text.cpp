#include <stdexcept>

#include "common/contract/compiler_client.h"
#include "common/system/files.h"
#include "tools/diff/recorder.h"

namespace cl2cm::diff {
namespace {

std::string translate(CompilerClient& compiler, const std::string& kernel, const Exhibit& exhibit) {
  try {
    const BuildResult built = compiler.build(*exhibit.program);
    if (built.status != BuildStatus::Success) return built.log;
    const VariantResult result =
        compiler.compile({programKey(built.ir), "", kernel, exhibit.specialization, {TargetKind::CmText}}, built.ir);
    return result.succeeded ? result.code : result.log;
  } catch (const std::exception& error) {
    return std::string("No CM to show: ") + error.what();
  }
}

}  // namespace

void addCmText(Report& report, const std::string& overrideDirectory) {
  CompilerClient compiler;
  for (auto& [name, kernel] : report.kernels) {
    if (!kernel.exhibit) continue;
    const auto edited =
        overrideDirectory.empty() ? std::nullopt : support::readFile(overrideDirectory + "/" + name + ".cpp");
    kernel.exhibit->cm = edited ? *edited : translate(compiler, name, *kernel.exhibit);
  }
}

}  // namespace cl2cm::diff
