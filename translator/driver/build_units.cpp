#include "translator/driver/build_units.h"

#include <set>

#include "translator/driver/program.h"

namespace cl2cm::driver {
namespace {

frontend::CompileRequest requestFor(const SourceUnit& unit, const DeviceFeatures& features) {
  frontend::CompileRequest request{.source = unit.source, .options = unit.options};
  request.workingDirectory = unit.workingDirectory;
  request.doubles = features.doubles;
  for (const SourceFile& header : unit.headers) {
    (header.name.starts_with('/') ? request.savedFiles : request.headers).push_back(header);
  }
  return request;
}

}  // namespace

BuildResult buildUnits(const BuildRequest& request, ir::Module& program) {
  BuildResult result;
  std::vector<ir::Module> modules;
  std::set<std::string> included;
  for (const SourceUnit& unit : request.units) {
    frontend::Result compiled = frontend::compile(requestFor(unit, request.features));
    result.log += compiled.log;
    if (compiled.status == frontend::Status::InvalidOptions) result.status = BuildStatus::InvalidOptions;
    if (!compiled.ok()) return result;
    for (SourceFile& file : compiled.includedFiles) {
      if (included.insert(file.name).second) result.includedFiles.push_back(std::move(file));
    }
    result.absentFiles.insert(result.absentFiles.end(), compiled.absentFiles.begin(), compiled.absentFiles.end());
    modules.push_back(std::move(compiled.module));
  }
  frontend::Result linked = modules.size() == 1 ? frontend::Result{frontend::Status::Success, std::move(modules[0])}
                                                : frontend::link(std::move(modules));
  if (request.link) completeProgram(linked);
  result.log += linked.log;
  if (!linked.ok()) return result;
  result.status = BuildStatus::Success;
  if (!request.link) return result;
  result.kernels = linked.module.kernels;
  program = std::move(linked.module);
  return result;
}

}  // namespace cl2cm::driver
