#include "tools/observers/observers.h"

extern "C" [[gnu::visibility("default")]] cl2cm::runtime::CreateObservers cl2cmCreateObservers;

void cl2cmCreateObservers(std::vector<std::unique_ptr<cl2cm::runtime::Observer>>& observers) {
  using namespace cl2cm::observers;
  for (const auto create :
       {createLaunchCounter, createLaunchCapture, createTracer, createVariantRecorder, createCpuDumper}) {
    if (auto observer = create()) observers.push_back(std::move(observer));
  }
}
