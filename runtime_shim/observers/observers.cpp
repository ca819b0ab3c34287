#include "runtime_shim/observers/observers.h"

namespace cl2cm::runtime {

std::vector<std::unique_ptr<Observer>> createObservers() {
  std::vector<std::unique_ptr<Observer>> observers;
  for (const auto create :
       {createLaunchCounter, createLaunchCapture, createTracer, createVariantRecorder, createCpuDumper}) {
    if (auto observer = create()) observers.push_back(std::move(observer));
  }
  return observers;
}

}  // namespace cl2cm::runtime
