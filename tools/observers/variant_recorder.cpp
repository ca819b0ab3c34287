#include "common/manifest/manifest.h"
#include "common/system/files.h"
#include "common/system/hash.h"
#include "common/system/settings.h"
#include "tools/observers/observers.h"

namespace cl2cm::observers {
namespace {

// Writes a small recording for each build and variant, which `cl2cm run --record` joins.
class VariantRecorder : public Observer {
 public:
  explicit VariantRecorder(std::string directory) : directory_(std::move(directory)) {}

  void programBuilt(const BuiltProgram& program, Interval) override {
    if (program.result.status != BuildStatus::Success) return;
    library::Manifest manifest;
    manifest.add(library::StoredProgram{program.request, program.result});
    write(manifest);
  }

  void variantLoaded(const BuiltProgram& program, const KernelSignature& kernel, const Specialization& specialization,
                     Interval) override {
    library::Manifest manifest;
    const std::string key = manifest.add(library::StoredProgram{program.request, program.result});
    manifest.add(library::StoredVariant{{key, "", kernel.name, specialization}});
    write(manifest);
  }

 private:
  void write(const library::Manifest& manifest) const {
    const std::string bytes = library::encodeRecording(manifest);
    try {
      support::writeFileAtomically(directory_ + "/" + support::hashHex({bytes}), bytes);
    } catch (const std::exception& error) {
      support::warn(std::string("the recording is incomplete: ") + error.what());
    }
  }

  std::string directory_;
};

}  // namespace

std::unique_ptr<Observer> createVariantRecorder() {
  const std::string session = support::setting(support::Setting::Session);
  if (session.empty() || !support::fileExists(library::recordingDirectory(session))) return nullptr;
  return std::make_unique<VariantRecorder>(library::recordingDirectory(session));
}

}  // namespace cl2cm::observers
