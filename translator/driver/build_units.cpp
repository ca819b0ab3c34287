#include "translator/driver/build_units.h"

#include <set>

#include "common/contract/spirv_module.h"
#include "translator/driver/program.h"

namespace cl2cm::driver {
namespace {

frontend::CompileRequest requestFor(const SourceUnit& unit, const DeviceFeatures& features) {
  frontend::CompileRequest request{.source = unit.source, .options = unit.options};
  if (isSpirv(unit.source)) request.fileName = kSpirvUnitName;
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
  std::set<std::string> repeatable;
  for (const SourceUnit& unit : request.units) {
    frontend::Result compiled = compileUnit(requestFor(unit, request.features));
    result.log += compiled.log;
    if (compiled.status == frontend::Status::InvalidOptions) result.status = BuildStatus::InvalidOptions;
    if (!compiled.ok()) return result;
    for (SourceFile& file : compiled.includedFiles) {
      if (included.insert(file.name).second) result.includedFiles.push_back(std::move(file));
    }
    result.absentFiles.insert(result.absentFiles.end(), compiled.absentFiles.begin(), compiled.absentFiles.end());
    repeatable.merge(compiled.repeatableSymbols);
    modules.push_back(std::move(compiled.module));
  }
  frontend::Result linked = modules.size() == 1 ? frontend::Result{frontend::Status::Success, std::move(modules[0])}
                                                : frontend::link(std::move(modules), repeatable);
  if (request.link) completeProgram(linked);
  result.log += linked.log;
  if (!linked.ok()) return result;
  result.status = BuildStatus::Success;
  if (!request.link) return result;
  result.kernels = linked.module.kernels;
  result.variables = std::move(linked.variables);
  program = std::move(linked.module);
  return result;
}

}  // namespace cl2cm::driver
