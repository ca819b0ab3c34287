#include "translator/driver/program.h"

#include <algorithm>
#include <new>

#include "common/contract/cm_contract.h"
#include "common/contract/image_formats.h"
#include "common/contract/spirv_module.h"
#include "common/system/settings.h"
#include "translator/ir/error.h"
#include "translator/passes/program_variables.h"

namespace cl2cm::driver {

std::string describeFailure(const std::exception& error) {
  std::string text = error.what();
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    text = "error: the compiler ran out of memory";
  } else if (dynamic_cast<const std::logic_error*>(&error) != nullptr) {
    text = "internal compiler error: " + text;
  } else if (dynamic_cast<const InputError*>(&error) == nullptr) {
    text = "error: " + text;
  }
  return text.ends_with('\n') ? text : text + '\n';
}

void completeProgram(frontend::Result& result) {
  if (!result.ok()) return;
  try {
    result.variables = passes::layOutVariables(result.module);
    passes::completeSignatures(result.module);
  } catch (const ir::CompileError& error) {
    result.status = frontend::Status::Failed;
    result.log += error.describe(result.module) + '\n';
  }
}

frontend::Result compileUnit(const frontend::CompileRequest& request) {
  return isSpirv(request.source) ? frontend::compileSpirv(request) : frontend::compile(request);
}

frontend::Result buildProgram(const frontend::CompileRequest& request) {
  frontend::Result result = compileUnit(request);
  completeProgram(result);
  return result;
}

Specialization defaultSpecialization(const KernelSignature& kernel) {
  Specialization specialization;
  if (kernel.observesGroup) {
    specialization.localSize = kernel.requiredLocalSize[0] != 0 ? kernel.requiredLocalSize : std::array{64U, 1U, 1U};
  }
  for (const ArgInfo& info : kernel.args) {
    ArgSpecialization arg{.aliasClass = static_cast<uint32_t>(specialization.args.size())};
    if (info.kind == ArgKind::Image) {
      arg.channelOrder = kOrderRGBA;
      arg.channelType = kUnormInt8;
    }
    if (info.kind == ArgKind::Sampler) arg.sampler = kSamplerClampToEdge | kSamplerNearest;
    if (info.kind == ArgKind::LocalBuffer) arg.localBytes = 4096;
    specialization.args.push_back(arg);
  }
  return specialization;
}

passes::PassOptions passOptions(const devices::Device& device, const VariantTarget& target) {
  passes::PassOptions options{.device = device, .validates = support::numericSetting(support::Setting::Validate) == 1U};
  options.rival = target.rival;
  if (target.gangCols != 0) options.forcedGang = {target.gangCols, std::max(1U, target.gangRows)};
  if (target.maxGangsPerGroup != 0) options.device.maxGangsPerGroup = target.maxGangsPerGroup;
  return options;
}

passes::SimdKernel lower(const ir::Module& program, std::string_view kernelName, const Specialization& specialization,
                         const passes::PassOptions& options, passes::Versions versions) {
  const KernelSignature* kernel = program.findKernel(kernelName);
  if (kernel == nullptr) throw InputError("error: the program has no kernel '" + std::string(kernelName) + "'");
  if (specialization.args.size() < kernel->args.size()) {
    throw InputError("error: the specialisation lacks arguments of kernel '" + kernel->name + "'");
  }
  const bool isAny = specialization.localSize == kAnyLocalSize && options.device.hasSurfaces;
  if (!isAny && std::ranges::count(specialization.localSize, 0U) != 0) throw InputError("error: a local size is zero");
  try {
    return passes::lowerKernel(program, kernelName, specialization, options, versions);
  } catch (const ir::CompileError& error) {
    throw InputError(error.describe(program));
  }
}

}  // namespace cl2cm::driver
