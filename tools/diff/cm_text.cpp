#include <stdexcept>

#include "common/contract/message_stream.h"
#include "common/contract/serialization.h"
#include "common/system/installation.h"
#include "tools/diff/peer_process.h"
#include "tools/diff/recorder.h"

namespace cl2cm::diff {
namespace {

constexpr std::chrono::seconds kCompilerTimeLimit{120};

class Translator {
 public:
  std::string translate(const std::string& kernel, const Exhibit& exhibit) {
    try {
      const BuildResult built = ask({.build = *exhibit.program}).build.value();
      if (built.status != BuildStatus::Success) return built.log;
      const VariantRequest request{
          programKey(built.ir), built.ir, kernel, exhibit.specialization, {TargetKind::CmText}};
      const VariantResult result = ask({.variant = request}).variant.value();
      return result.succeeded ? result.code : result.log;
    } catch (const std::exception& error) {
      compiler_.reset();
      return std::string("No CM to show: ") + error.what();
    }
  }

 private:
  Reply ask(const Request& request) {
    if (!compiler_) {
      compiler_.emplace(std::vector<std::string>{support::compilerPath(), "serve"}, std::vector<std::string>{},
                        PeerProcess::Output::Socket);
    }
    sendMessage(compiler_->channel(), encode(request));
    const std::optional<std::string> reply = receiveMessage(compiler_->channel(), kCompilerTimeLimit);
    if (!reply) throw std::runtime_error("the compiler " + compiler_->stop().describe());
    return decode<Reply>(*reply);
  }

  std::optional<PeerProcess> compiler_;
};

}  // namespace

void addCmText(Report& report, const std::string& overrideDirectory) {
  Translator translator;
  for (auto& [name, kernel] : report.kernels) {
    if (!kernel.exhibit) continue;
    const auto edited =
        overrideDirectory.empty() ? std::nullopt : support::readFile(overrideDirectory + "/" + name + ".cpp");
    kernel.exhibit->cm = edited ? *edited : translator.translate(name, *kernel.exhibit);
  }
}

}  // namespace cl2cm::diff
