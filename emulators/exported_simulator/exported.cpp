#include "emulators/exported_simulator/exported.h"

#include <utility>

#include "emulators/simulator/zebin_kernel.h"

namespace cl2cm::sim {
namespace {

thread_local ExecutedCost costOfThread;

class ExportedSimulator final : public Simulator {
 public:
  std::unique_ptr<SimulatedKernel> loadZebin(std::string_view gpu, std::string_view zebin,
                                             const std::string& kernel) override {
    return std::make_unique<LoadedZebinKernel>(findMachine(gpu), readZebin(zebin), kernel);
  }
  ExecutedCost takeDeviceCost() override { return std::exchange(costOfThread, {}); }
};

}  // namespace

void countDeviceCost(const ExecutedCost& cost) { costOfThread += cost; }

}  // namespace cl2cm::sim

extern "C" [[gnu::visibility("default")]] cl2cm::Simulator* cl2cmOpenSimulator() {
  static cl2cm::sim::ExportedSimulator simulator;
  return &simulator;
}
