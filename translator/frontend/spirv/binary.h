// The instructions of a SPIR-V module, as SPIRV-Tools parses them, and what annotations say of each id.
#pragma once

#include <optional>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <unordered_map>
#include <vector>

#include "translator/ir/ir.h"

namespace cl2cm::frontend {

using SpirvId = uint32_t;
using SpirvWords = std::span<const uint32_t>;

// What fails here throws an ir::CompileError.
struct SpirvInstruction {
  spv::Op op = spv::Op::OpNop;
  SpirvId type = 0;
  SpirvId result = 0;
  SpirvWords operands;  // after those two
  bool isInFunction = false;
  bool isOfOpenClSet = false;  // of an extended instruction
  bool isOnlyANote = false;    // debug information, which changes no result
  ir::Location location;

  uint32_t operator[](size_t operand) const;
  SpirvWords from(size_t operand) const { return operands.subspan(std::min(operand, operands.size())); }
  [[noreturn]] void refuse(const std::string& what) const;
  [[noreturn]] void refuse() const;
  void require(bool holds, const char* otherwise) const;
};

// The string that starts at the first word.
std::string textOf(SpirvWords words);
std::string disassemble(std::string_view module);

class SpirvBinary {
 public:
  // Locations name the instruction's number in files[0], or a source line, whose file is added.
  SpirvBinary(std::string_view bytes, std::vector<std::string>& files);
  SpirvBinary(const SpirvBinary&) = delete;

  bool comesFromLlvm() const;
  void validate() const;

  const std::vector<SpirvInstruction>& instructions() const { return instructions_; }
  const SpirvInstruction& definition(SpirvId id) const;
  // From OpFunction to just before OpFunctionEnd.
  std::span<const SpirvInstruction> function(SpirvId id) const;
  unsigned useCount(SpirvId id) const;
  // As an identifier of C, or empty.
  std::string name(SpirvId id) const;
  // The operands of the first such decoration, or of the one whose first operand is given.
  std::optional<SpirvWords> decoration(SpirvId id, spv::Decoration kind, std::optional<uint32_t> first = {}) const;
  bool hasAttribute(SpirvId parameter, spv::FunctionParameterAttribute attribute) const;

 private:
  struct Facts {
    std::optional<size_t> definition;
    size_t firstUse = 0;
    unsigned uses = 0;
    SpirvWords name;
    std::vector<SpirvWords> decorations;
  };

  void parse();
  void readAnnotations(std::vector<std::string>& files);
  const Facts& factsOf(SpirvId id) const;

  std::vector<uint32_t> words_;
  std::vector<SpirvInstruction> instructions_;
  std::unordered_map<SpirvId, Facts> facts_;
};

}  // namespace cl2cm::frontend
