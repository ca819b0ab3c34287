// Runs work-item IR, a work-group or a batch of independent work-items at a time, each instruction for all of them.
#pragma once

#include <random>
#include <unordered_map>

#include "common/contract/language_features.h"
#include "translator/passes/symbols.h"
#include "translator/survey/survey.h"
#include "translator/survey/watched_memory.h"

namespace cl2cm::survey {

class Interpreter {
 public:
  // How it settles what OpenCL leaves open.
  struct Choices {
    char garbage = 0;  // the bytes of uninitialised memory and undefined results
    bool backwards = false;
    uint32_t shake = 0;
  };

  Interpreter(const ir::Module& program, const KernelSignature& kernel, const Sketch& launch, Choices choices);

  Trial run();
  const std::string& memoryOf(size_t argument) { return memory_.objectAt(arguments_[argument]).bytes; }
  bool hasGrown() const { return memory_.hasGrown(); }
  // The first step whose result the choices decided, with the inputs of all such steps.
  const Violation& firstLiberty() const { return liberty_; }

 private:
  using Lanes = std::vector<uint32_t>;
  struct Column {
    std::vector<uint64_t> bits;  // by lane
    Inputs origin = 0;
  };

  // interpreter.cpp
  Column& column(const ir::Value* value);
  void copy(std::span<ir::Value* const> from, const std::vector<std::unique_ptr<ir::Value>>& to, const Lanes& lanes);
  void runBatch(uint64_t batch);
  // False if no lane got to its end.
  bool runBlock(const ir::Block& block, Lanes& lanes);
  void step(const ir::Instruction& in, const Lanes& lanes);
  void branch(const ir::Instruction& in, const Lanes& lanes);
  void loop(const ir::Instruction& in, Lanes lanes);
  void call(const ir::Instruction& in, const Lanes& lanes);
  void checkImageAccess(const ir::Instruction& call, std::string_view symbol, const Lanes& lanes);
  std::string describe(const std::string& what) const;
  void takeLiberty(const std::string& what, Inputs inputs);

  // interpreter_operations.cpp
  void input(const ir::Instruction& in, const Lanes& lanes);
  uint64_t addressOf(const ir::Instruction& in, const Lanes& lanes);
  uint64_t answer(const ir::QueryAttrs& query, uint32_t lane) const;
  void access(const ir::Instruction& in, const Lanes& lanes);
  void compute(const ir::Instruction& in, const Lanes& lanes);
  void permute(const ir::Instruction& in, const Lanes& lanes);
  void noteRoles(const ir::Instruction& in);
  uint64_t garbage(ir::Scalar type) const;
  uint64_t shaken(uint64_t bits, ir::Scalar type, int ulp);
  uint64_t shakenOperation(const ir::Instruction& in, std::span<const uint64_t> operands, uint64_t bits);

  const ir::Module& program_;
  const KernelSignature& kernel_;
  const Sketch& launch_;
  Choices choices_;
  passes::Symbols symbols_;
  std::minstd_rand random_;

  WatchedMemory memory_;
  std::vector<uint64_t> arguments_;                      // addresses
  std::unordered_map<const void*, uint64_t> addresses_;  // of variables
  std::unordered_map<const ir::Instruction*, Inputs> slots_;
  std::unordered_map<const ir::Value*, Column> columns_;

  uint32_t subGroupSize_ = subGroupSizeOf(kernel_);
  uint32_t laneCount_ = 0;
  uint64_t batch_ = 0;
  std::vector<std::array<uint64_t, 3>> positions_;  // by lane: the global id without the offset
  uint64_t steps_ = 0;
  uint64_t stepsLeft_ = 0;
  uint64_t batchSteps_ = 0;
  unsigned libraryDepth_ = 0;
  ir::Location location_;
  Inputs control_ = 0;  // of the conditions that lead here
  Roles roles_;
  Violation liberty_;
};

}  // namespace cl2cm::survey
