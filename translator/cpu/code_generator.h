// From the SIMD IR of a kernel variant to machine code.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "common/contract/compiler_protocol.h"
#include "common/contract/cpu_kernel_abi.h"
#include "translator/cpu/machine.h"
#include "translator/passes/kernel.h"

namespace llvm {
class TargetMachine;
}

namespace cl2cm::cpu {

enum class Output : uint8_t { Object, Assembly, LlvmIr };

// Called as each phase ends.
using PhaseObserver = std::function<void(std::string_view phase)>;

// Worth keeping between kernels, as setting one up takes milliseconds. It serves one thread at a time.
class CodeGenerator {
 public:
  explicit CodeGenerator(Machine machine);
  ~CodeGenerator();

  const Machine& machine() const { return machine_; }

  // The object is relocatable, and its only visible symbol is a CpuKernel of the given name.
  std::string generate(const passes::SimdKernel& kernel, Output output = Output::Object,
                       std::string_view symbol = kCpuKernelSymbol, const PhaseObserver& observer = {});
  struct Object {
    std::string bytes;
    bool isQuick = false;
  };
  // The same, with less work spent on choosing instructions if the effort allows.
  Object generate(const passes::SimdKernel& kernel, Effort effort);
  // A relocatable object from LLVM IR as text, not optimised.
  std::string assemble(const std::string& llvmIr);

 private:
  Object generate(const passes::SimdKernel& kernel, Output output, std::string_view symbol,
                  const PhaseObserver& observer, Effort effort);

  Machine machine_;
  std::unique_ptr<llvm::TargetMachine> targetMachine_;
  // Variants and programs often differ only in what leaves no trace in the code. The key is a hash of the LLVM IR.
  std::map<std::string, Object> recent_;
  size_t recentBytes_ = 0;
};

}  // namespace cl2cm::cpu
