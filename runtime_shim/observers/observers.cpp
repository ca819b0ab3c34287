#include "runtime_shim/observers/observers.h"

#include <algorithm>

namespace cl2cm::runtime {

BuildRequest selfContained(const BuiltProgram& program) {
  BuildRequest request = program.request;
  for (SourceUnit& unit : request.units) {
    for (const SourceFile& file : program.result.includedFiles) {
      if (std::ranges::count(unit.headers, file.name, &SourceFile::name) == 0) unit.headers.push_back(file);
    }
  }
  return request;
}

std::vector<std::unique_ptr<Observer>> createObservers() {
  std::vector<std::unique_ptr<Observer>> observers;
  for (const auto create : {createLaunchCounter, createLaunchCapture, createTracer}) {
    if (auto observer = create()) observers.push_back(std::move(observer));
  }
  return observers;
}

}  // namespace cl2cm::runtime
