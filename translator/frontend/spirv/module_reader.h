// From a SPIR-V module to its functions, kernels and variables.
#pragma once

#include <deque>
#include <map>

#include "common/contract/build_options.h"
#include "translator/frontend/frontend.h"
#include "translator/frontend/printf_calls.h"
#include "translator/frontend/spirv/type_table.h"

namespace cl2cm::frontend {

// A value that is known before any launch: a number, or an offset from a variable of the module.
struct FixedValue {
  uint64_t bits = 0;
  std::string symbol;
};
std::optional<FixedValue> fixedValueOf(const ir::Value* value);

class ModuleReader {
 public:
  ModuleReader(const SpirvBinary& spirv, const BuildOptions& buildOptions, bool hasDoubles, Result& result);

  // Throws ir::CompileError.
  void run();

  // Of a function or a variable. It also sees to it that what it names gets defined.
  const std::string& symbolOf(SpirvId id);
  // Whether a function, with all that it calls, has a barrier or a collective.
  bool synchronizes(SpirvId function);
  // The text that a constant variable holds from there on.
  std::optional<std::string> textAt(const FixedValue& address) const;
  // Counts emitted instructions against the limit.
  void spend(size_t instructions, const SpirvInstruction& at);

  const SpirvBinary& binary;
  const BuildOptions& options;
  TypeTable types;
  PrintfTable printfTable;

 private:
  struct Linkage {
    std::string name;
    spv::LinkageType type;
  };

  void checkEnvironment(const SpirvInstruction& in) const;
  std::optional<Linkage> linkageOf(SpirvId id) const;
  void defineFunction(SpirvId id);
  void defineVariable(const SpirvInstruction& in, const std::string& symbol);
  void initialize(ir::GlobalVariable& variable, int64_t offset, const SpirvInstruction& constant,
                  const SpirvType& type);
  std::vector<FixedValue> evaluate(SpirvId constant);
  // These are in kernels.cpp.
  void defineKernel(const SpirvInstruction& entryPoint);
  ArgInfo describeArgument(const SpirvInstruction& parameter, size_t index);

  bool hasDoubles_;
  Result& result_;
  std::map<std::string, SpirvId> kernels_;
  std::unordered_map<SpirvId, std::string> symbols_;
  std::unordered_map<SpirvId, bool> synchronizing_;
  std::deque<SpirvId> undefined_;
  size_t instructionCount_ = 0;
  uint64_t variableBytes_ = 0;
};

// Whether work-items must reach this instruction together.
bool isCollective(const SpirvInstruction& in);

}  // namespace cl2cm::frontend
