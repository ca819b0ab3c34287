#include "translator/frontend/spirv/spirv.h"

#include "common/contract/build_options.h"
#include "common/contract/spirv_module.h"
#include "translator/frontend/spirv/module_reader.h"
#include "translator/ir/error.h"
#include "translator/ir/validator.h"

namespace cl2cm::frontend {
namespace {

void read(const CompileRequest& request, const BuildOptions& options, Result& result) {
  const SpirvBinary binary(request.source, result.module.files);
  // Compilers built on LLVM break rules that do not bear on a module's meaning, such as the order of declarations. So
  // their modules need only hold what the reader checks, which is all that it relies on.
  if (!binary.comesFromLlvm()) binary.validate();
  try {
    ModuleReader(binary, options, request.doubles, result).run();
    ir::validate(result.module);
  } catch (const std::logic_error& error) {
    binary.validate();
    throw ir::CompileError({}, std::string("the SPIR-V module is damaged: ") + error.what());
  }
}

}  // namespace

Result compileSpirv(const CompileRequest& request) {
  const BuildOptions options = optionsOf(request);
  if (!options.error.empty()) return {.status = Status::InvalidOptions, .log = "error: " + options.error + "\n"};
  Result result{.module = {.files = {request.fileName}}, .log = options.warnings};
  try {
    read(request, options, result);
    result.status = Status::Success;
  } catch (const ir::CompileError& error) {
    if (error.location.line == 0) result.log += request.fileName + ": ";
    result.log += error.describe(result.module) + "\n";
    result.module = {};
  }
  return result;
}

std::string textOfSource(std::string_view source) {
  return isSpirv(source) ? disassemble(source) : normalizeSource(source);
}

}  // namespace cl2cm::frontend
