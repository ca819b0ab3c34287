#include "translator/frontend/spirv/binary.h"

#include <spirv-tools/libspirv.hpp>

#include <algorithm>
#include <cstring>
#include <memory>

#include "common/contract/spirv_module.h"
#include "translator/ir/error.h"

namespace cl2cm::frontend {
namespace {

using spv::Op;

constexpr spv_target_env kEnvironment = SPV_ENV_UNIVERSAL_1_6;
constexpr const char* kDamaged = "the SPIR-V module is damaged: ";

std::vector<uint32_t> wordsOf(std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
  return words;
}

bool isAnnotation(Op op) {
  return op == Op::OpName || op == Op::OpDecorate || op == Op::OpGroupDecorate || op == Op::OpEntryPoint;
}

bool changesConversion(spv::Decoration kind) {
  return kind == spv::Decoration::SaturatedConversion || kind == spv::Decoration::FPRoundingMode;
}

bool isId(spv_operand_type_t type) {
  return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID || type == SPV_OPERAND_TYPE_SCOPE_ID ||
         type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
}

bool holdsNotes(spv_ext_inst_type_t set) {
  return set == SPV_EXT_INST_TYPE_DEBUGINFO || set == SPV_EXT_INST_TYPE_OPENCL_DEBUGINFO_100 ||
         set == SPV_EXT_INST_TYPE_NONSEMANTIC_SHADER_DEBUGINFO_100 || set == SPV_EXT_INST_TYPE_NONSEMANTIC_UNKNOWN;
}

}  // namespace

uint32_t SpirvInstruction::operator[](size_t operand) const {
  require(operand < operands.size(), "an operand is missing");
  return operands[operand];
}

void SpirvInstruction::refuse(const std::string& what) const {
  throw ir::CompileError(location, what + " is not supported");
}

void SpirvInstruction::refuse() const { refuse(std::string("Op") + spvOpcodeString(static_cast<uint32_t>(op))); }

void SpirvInstruction::require(bool holds, const char* otherwise) const {
  if (holds) return;
  throw ir::CompileError(
      location, kDamaged + std::string("at Op") + spvOpcodeString(static_cast<uint32_t>(op)) + ", " + otherwise);
}

std::string textOf(SpirvWords words) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return std::string(bytes.substr(0, bytes.find('\0')));
}

std::string disassemble(std::string_view module) {
  std::string text;
  spvtools::SpirvTools(kEnvironment)
      .Disassemble(wordsOf(module), &text,
                   SPV_BINARY_TO_TEXT_OPTION_NO_HEADER | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES);
  return text;
}

SpirvBinary::SpirvBinary(std::string_view bytes, std::vector<std::string>& files) : words_(wordsOf(bytes)) {
  if (bytes.size() % sizeof(uint32_t) != 0) throw ir::CompileError({}, kDamaged + std::string("it ends inside a word"));
  parse();
  for (const auto& [id, facts] : facts_)
    instructions_[facts.firstUse].require(facts.definition.has_value(), "an id is never defined");
  readAnnotations(files);
}

void SpirvBinary::parse() {
  struct Progress {
    SpirvBinary& binary;
    size_t offset = kSpirvHeaderWords;
    bool isInFunction = false;
  } progress{*this};
  const auto add = [](void* state, const spv_parsed_instruction_t* parsed) {
    auto& [binary, offset, isInFunction] = *static_cast<Progress*>(state);
    const auto op = static_cast<Op>(parsed->opcode);
    const size_t index = binary.instructions_.size();
    const size_t skipped = 1 + (parsed->type_id != 0 ? 1 : 0) + (parsed->result_id != 0 ? 1 : 0);
    binary.instructions_.push_back({op,
                                    parsed->type_id,
                                    parsed->result_id,
                                    std::span(binary.words_).subspan(offset + skipped, parsed->num_words - skipped),
                                    isInFunction,
                                    parsed->ext_inst_type == SPV_EXT_INST_TYPE_OPENCL_STD,
                                    holdsNotes(parsed->ext_inst_type),
                                    {0, static_cast<uint32_t>(index + 1), 1}});
    offset += parsed->num_words;
    isInFunction = op == Op::OpFunction || (isInFunction && op != Op::OpFunctionEnd);
    if (parsed->result_id != 0) binary.facts_[parsed->result_id].definition = index;
    for (const spv_parsed_operand_t& operand : std::span(parsed->operands, parsed->num_operands)) {
      if (!isId(operand.type) || isAnnotation(op) || holdsNotes(parsed->ext_inst_type)) continue;
      Facts& facts = binary.facts_[parsed->words[operand.offset]];
      if (facts.uses++ == 0) facts.firstUse = index;
    }
    return SPV_SUCCESS;
  };
  const spvtools::Context context(kEnvironment);
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t status =
      spvBinaryParse(context.CContext(), &progress, words_.data(), words_.size(), nullptr, add, &diagnostic);
  const std::unique_ptr<spv_diagnostic_t, void (*)(spv_diagnostic)> owner(diagnostic, spvDiagnosticDestroy);
  const ir::Location end{0, static_cast<uint32_t>(instructions_.size() + 1), 1};
  if (status != SPV_SUCCESS)
    throw ir::CompileError(end,
                           kDamaged + std::string(diagnostic != nullptr ? diagnostic->error : "it cannot be read"));
  if (progress.isInFunction) throw ir::CompileError(end, kDamaged + std::string("it ends inside a function"));
}

void SpirvBinary::readAnnotations(std::vector<std::string>& files) {
  std::unordered_map<SpirvId, uint32_t> fileIndices;
  std::optional<ir::Location> line;
  for (SpirvInstruction& in : instructions_) {
    if (in.op == Op::OpName) facts_[in[0]].name = in.from(1);
    if (in.op == Op::OpDecorate) {
      // llvm-spirv 15 renumbers a value that a phi names early, but not its decorations. Hints may be lost that way.
      in.require(facts_[in[0]].definition || !changesConversion(static_cast<spv::Decoration>(in[1])),
                 "a conversion has lost its saturation or rounding mode, as llvm-spirv 15 does to optimised loops");
      facts_[in[0]].decorations.push_back(in.from(1));
    }
    for (const SpirvId target : in.op == Op::OpGroupDecorate ? in.from(1) : SpirvWords()) {
      const std::vector<SpirvWords> shared = facts_[in[0]].decorations;
      std::ranges::copy(shared, std::back_inserter(facts_[target].decorations));
    }
    if (in.op == Op::OpLine && in[1] != 0) {
      const auto [file, isNew] = fileIndices.try_emplace(in[0], files.size());
      if (isNew) files.push_back(textOf(definition(in[0]).operands));
      line = {file->second, in[1], std::max(in[2], 1U)};
    }
    if (in.op == Op::OpNoLine || in.op == Op::OpFunctionEnd) line.reset();
    if (line) in.location = *line;
  }
}

bool SpirvBinary::comesFromLlvm() const {
  // From Khronos's registry of generators.
  constexpr uint32_t kTranslator = 6;
  constexpr uint32_t kBackEnd = 43;
  const uint32_t generator = words_[2] >> 16;
  return generator == kTranslator || generator == kBackEnd;
}

void SpirvBinary::validate() const {
  spvtools::SpirvTools tools(kEnvironment);
  std::string complaint;
  ir::Location where;
  tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t& at, const char* text) {
    complaint = text;
    where = {0, static_cast<uint32_t>(at.index), 1};
  });
  if (tools.Validate(words_)) return;
  throw ir::CompileError(where, kDamaged + complaint.substr(0, complaint.find_last_not_of('\n') + 1));
}

const SpirvBinary::Facts& SpirvBinary::factsOf(SpirvId id) const {
  const auto found = facts_.find(id);
  if (found == facts_.end() || !found->second.definition)
    throw ir::CompileError({}, kDamaged + ("%" + std::to_string(id)) + " is never defined");
  return found->second;
}

const SpirvInstruction& SpirvBinary::definition(SpirvId id) const { return instructions_[*factsOf(id).definition]; }

std::span<const SpirvInstruction> SpirvBinary::function(SpirvId id) const {
  const SpirvInstruction& first = definition(id);
  first.require(first.op == Op::OpFunction, "a function was expected");
  const auto rest = std::span(instructions_).subspan(&first - instructions_.data());
  return {rest.begin(), std::ranges::find(rest, Op::OpFunctionEnd, &SpirvInstruction::op)};
}

unsigned SpirvBinary::useCount(SpirvId id) const { return factsOf(id).uses; }

std::string SpirvBinary::name(SpirvId id) const {
  std::string name = textOf(factsOf(id).name);
  // LLVM appends its own suffixes after a dot.
  name.erase(std::ranges::find_if_not(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }),
             name.end());
  return name.erase(0, name.find_first_not_of("0123456789"));
}

std::optional<SpirvWords> SpirvBinary::decoration(SpirvId id, spv::Decoration kind,
                                                  std::optional<uint32_t> first) const {
  for (const SpirvWords words : factsOf(id).decorations) {
    if (words[0] == static_cast<uint32_t>(kind) && (!first || words[1] == *first)) return words.subspan(1);
  }
  return std::nullopt;
}

bool SpirvBinary::hasAttribute(SpirvId parameter, spv::FunctionParameterAttribute attribute) const {
  return decoration(parameter, spv::Decoration::FuncParamAttr, static_cast<uint32_t>(attribute)).has_value();
}

}  // namespace cl2cm::frontend
