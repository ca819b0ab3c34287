#include "common/contract/kernel_dump.h"
#include "common/system/files.h"
#include "common/system/settings.h"
#include "tools/observers/observers.h"

namespace cl2cm::observers {
namespace {

// The CM back ends dump the text that they run. This gives --dump the same text while the CPU runs the kernels.
class CpuDumper : public Observer {
 public:
  explicit CpuDumper(std::string directory) : directory_(std::move(directory)) {}

  void deviceReady(const ObservedDevice& device) override {
    if (device.backend != "cpu") return;
    compile_ = device.compile;
    if (!support::setting(support::Setting::Override).empty()) {
      support::warn("edited CM does not run on the cpu back end; use --backend cm-emu or cm");
    }
  }

  void variantLoaded(const BuiltProgram& program, const KernelSignature& kernel, const Specialization& specialization,
                     Interval) override {
    if (!compile_ || directory_.empty()) return;
    try {
      const VariantResult cm = compile_(program, kernel, specialization, {TargetKind::CmText});
      dumpKernel(directory_, kernel.name, program.request, program.result, cm.code);
    } catch (const std::exception& error) {
      support::warn(std::string("no dump: ") + error.what());
    }
  }

 private:
  std::string directory_;
  decltype(ObservedDevice::compile) compile_;
};

}  // namespace

std::unique_ptr<Observer> createCpuDumper() {
  const std::string directory = support::setting(support::Setting::Dump);
  if (directory.empty() && support::setting(support::Setting::Override).empty()) return nullptr;
  return std::make_unique<CpuDumper>(support::absolutePath(directory));
}

}  // namespace cl2cm::observers
