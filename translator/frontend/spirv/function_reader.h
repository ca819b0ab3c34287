// Translates one function of a SPIR-V module.
#pragma once

#include <unordered_set>

#include "translator/frontend/builtin_calls.h"
#include "translator/frontend/spirv/flow_graph.h"
#include "translator/frontend/spirv/module_reader.h"

namespace cl2cm::frontend {

// That of the type, unless a decoration asks for more.
unsigned alignmentOf(const SpirvType& type, std::optional<SpirvWords> decoration);

class FunctionReader {
 public:
  FunctionReader(ModuleReader& module, ir::Function& function);

  void read(SpirvId function);
  // The scalars of a value, where the emitter stands.
  ir::Values values(SpirvId id);

 private:
  using In = const SpirvInstruction&;
  using BasicBlock = std::span<const SpirvInstruction>;
  using MaybeValues = std::optional<ir::Values>;

  // Where the code of a basic block ends.
  struct Position {
    ir::Block* block = nullptr;
    const ir::Instruction* after = nullptr;
  };
  struct Definition {
    ir::Values values;
    size_t block = 0;
    Place kept{};  // for the uses that cannot see it
  };

  // function_reader.cpp: blocks, and the values that pass between them.
  void readParameter(In in);
  GraphNode nodeOf(size_t block);
  void readBlock(size_t block);
  void passToPhis(SpirvId from, SpirvId to);
  void define(In in, ir::Values given);
  Place variableFor(SpirvId id, const SpirvType& type);
  void insertAt(Position position, const std::function<void()>& emit);
  ir::Values constant(In in);
  ir::Values translate(In in);
  ir::Values call(In in);
  ir::Value* scalar(SpirvId id);
  // The operand's scalars, which must be as many as the result's.
  ir::Values components(In in, size_t operand);
  std::optional<uint64_t> number(SpirvId id);
  ir::Values zeros(const SpirvType& type);

  // operations.cpp
  MaybeValues arithmetic(In in);
  MaybeValues conversion(In in);
  MaybeValues composite(In in);
  ir::Value* component(In in, const ir::Values& x);
  ir::Value* fuse(In in, size_t i);
  ir::Values select(In in);
  ir::Values extendedArithmetic(In in);
  ir::Values dotProduct(In in);

  // memory.cpp
  MaybeValues memory(In in);
  MaybeValues atomic(In in);
  MaybeValues importedAtomic(In in);
  ir::Values load(const Place& place, const SpirvType& type);
  void store(const Place& place, const SpirvType& type, const ir::Values& stored);
  Place placeOf(In in, size_t pointer, size_t memoryOperand = SIZE_MAX);
  Place allocate(const SpirvType& type, SpirvId id);
  ir::Value* accessChain(In in, bool startsWithElement);
  void copy(const Place& to, const Place* from, ir::Value* bytes);
  ir::Value* builtinVariable(In in, spv::BuiltIn which);

  // library_calls.cpp
  // `signs` has an 's' or a 'u' for each operand, and its last letter serves the rest. The result has the first one's.
  ir::Values builtin(std::string_view name, SpirvWords operands, const SpirvType& result, std::string_view signs = "u");
  ir::Values builtin(std::string_view name, std::vector<SourceValue> args, const SpirvType& result, bool isSigned);
  SourceValue argument(SpirvId id, bool isSigned = false);
  ir::Values extendedInstruction(In in);
  ir::Values vectorAccess(In in, std::string_view name);
  ir::Value* printf(In in);
  ir::Value* printedText(In in, ir::Value* address);
  MaybeValues image(In in);
  ir::Values imageAccess(In in, std::vector<SourceValue> args, const SpirvType& color);

  // groups.cpp
  MaybeValues group(In in);
  bool spansWorkGroup(In in);
  ir::Values groupArithmetic(In in, std::string_view operation, bool isSigned, bool isUniform);

  ModuleReader& module_;
  const SpirvBinary& binary_;
  TypeTable& types_;
  Emitter b_;
  std::vector<BasicBlock> blocks_;
  std::unordered_map<SpirvId, size_t> blockIndices_;
  std::vector<Position> ends_;
  size_t currentBlock_ = 0;
  std::unordered_map<SpirvId, Definition> definitions_;
  std::unordered_map<SpirvId, Place> variables_;  // of phis, of the function's result, and of built-in inputs
  std::unordered_map<const ir::Value*, const SpirvType*> objectTypes_;  // of variables and copied parameters
  std::unordered_set<SpirvId> evaluating_;
  SpirvId function_ = 0;
  size_t spent_ = 0;
};

}  // namespace cl2cm::frontend
