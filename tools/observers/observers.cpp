#include "tools/observers/observers.h"

#include "common/system/hash.h"

std::string cl2cm::observers::programId(const BuiltProgram& program) {
  std::string id;
  const auto add = [&](const std::vector<SourceFile>& files) {
    for (const SourceFile& file : files) id = support::hashHex({id, file.name, file.text});
  };
  for (const SourceUnit& unit : program.request.units) {
    id = support::hashHex({id, unit.source, unit.options});
    add(unit.headers);
  }
  add(program.result.includedFiles);
  return id;
}

extern "C" [[gnu::visibility("default")]] cl2cm::runtime::CreateObservers cl2cmCreateObservers;

void cl2cmCreateObservers(std::vector<std::unique_ptr<cl2cm::runtime::Observer>>& observers) {
  using namespace cl2cm::observers;
  for (const auto create :
       {createLaunchCounter, createLaunchCapture, createTracer, createVariantRecorder, createCpuDumper}) {
    if (auto observer = create()) observers.push_back(std::move(observer));
  }
}
