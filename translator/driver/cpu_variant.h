// Compiles a kernel variant for a CPU, and shows a developer the stages on the way.
#pragma once

#include <array>
#include <map>
#include <string>

#include "common/contract/compiler_protocol.h"
#include "translator/cpu/code_generator.h"

namespace cl2cm::driver {

// The IR after each pass, the SIMD IR, the LLVM IR, the assembly, and the time that each phase took.
inline constexpr std::array kStages{"passes", "simd", "ll", "s", "times"};

// These throw InputError.
class CpuCompiler {
 public:
  VariantResult sharedObject(const ir::Module& program, const VariantRequest& request);
  std::string object(const ir::Module& program, const VariantRequest& request, std::string_view symbol);
  std::string stage(const ir::Module& program, const VariantRequest& request, std::string_view stage);

  cpu::CodeGenerator& generatorFor(const std::string& level);
  passes::SimdKernel lowerFor(const ir::Module& program, const VariantRequest& request,
                              const passes::PassObserver& observer = {});

 private:
  std::string phaseTimes(const ir::Module& program, const VariantRequest& request);

  std::map<std::string, cpu::CodeGenerator> generators_;
};

}  // namespace cl2cm::driver
