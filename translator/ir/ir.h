// Structured SSA. The same classes hold the work-item IR that the front end makes and the SIMD IR that back ends read.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/contract/kernel_signature.h"
#include "translator/ir/attributes.h"

namespace cl2cm::ir {

enum OpTraits : uint32_t {
  kElementwise = 1 << 0,
  kCommutative = 1 << 1,
  kModular = 1 << 2,  // add, sub, mul
  kBitwise = 1 << 3,
  kShift = 1 << 4,
  kDivision = 1 << 5,
  kExtreme = 1 << 6,  // an integer minimum or maximum
  kCompare = 1 << 7,
  kOrdering = 1 << 8,  // "less" or "at most", on integers
  kConvert = 1 << 9,
  kSigned = 1 << 10,  // these two say how integer operands are read, where that matters
  kUnsigned = 1 << 11,
  kOnFloats = 1 << 12,
  kInput = 1 << 13,
  kAccess = 1 << 14,
  kBlock = 1 << 15,    // an access with one address and a pitch
  kMessage = 1 << 16,  // an access whose hardware message has been chosen
  kControl = 1 << 17,
  kReads = 1 << 18,
  kWrites = 1 << 19,
  kUnique = 1 << 20,      // may be neither merged with an equal instruction nor moved
  kBeforeSimd = 1 << 21,  // these three limit the stages at which the operation exists
  kSimd = 1 << 22,
  kLowered = 1 << 23,
};

struct OpInfo {
  std::string_view spelling;
  int operandCount;
  unsigned traits;
};
inline constexpr OpInfo kOps[] = {
#define CL2CM_OP(name, spelling, operands, attributes, traits) {spelling, operands, traits},
#include "translator/ir/ops.def"
#undef CL2CM_OP
};
inline const OpInfo& infoOf(Op op) { return kOps[static_cast<size_t>(op)]; }
// Whether it has any of them.
inline bool hasTrait(Op op, unsigned traits) { return (infoOf(op).traits & traits) != 0; }

// Positions of the operands of memory instructions.
inline constexpr size_t kBaseOperand = 0;
inline constexpr size_t kOffsetOperand = 1;
inline constexpr size_t kMaskOperand = 2;
inline constexpr size_t kValueOperand = 3;

struct Location {
  uint32_t file = 0;  // index into Module::files
  uint32_t line = 0;  // 0 when unknown, as in the built-in library
  uint32_t column = 0;
  uint32_t call = 0;  // in a kernel variant, counts from 1 in Module::inlinedCalls
  bool operator==(const Location&) const = default;
};

struct Instruction;
struct Block;

// The result of an instruction, the parameter of a block, or a constant.
struct Value {
  Type type;
  Instruction* def = nullptr;
  Block* block = nullptr;      // of a parameter
  unsigned position = 0;       // among the results or parameters
  std::vector<uint64_t> bits;  // of a constant, zero-extended: one per element, or one for all
  std::string name;            // from the source; neither unique nor required

  bool isConstant() const { return !bits.empty(); }
  bool isSplat() const { return bits.size() == 1; }
  uint64_t element(size_t i) const { return bits[isSplat() ? 0 : i]; }
  int64_t asSigned() const { return signExtend(bits[0], type.scalar); }
  bool is(int64_t number) const {
    return isSplat() && bits[0] == (static_cast<uint64_t>(number) & maskOf(type.scalar));
  }
  bool isOp(Op op) const;
  bool hasTrait(unsigned traits) const;
  Value* operand(size_t i) const;
};
using Values = std::vector<Value*>;

struct Instruction {
  Instruction();
  ~Instruction();

  Op op = Op::Yield;
  Values operands;
  std::vector<std::unique_ptr<Value>> results;
  std::vector<std::unique_ptr<Block>> blocks;
  Attributes attrs;
  Location location;
  Block* parent = nullptr;

  Value* result(size_t i = 0) const { return results[i].get(); }
  Values resultValues() const;
  Value* addResult(Type type);
  Block& addBlock();
  template <typename Attrs>
  const Attrs& as() const {
    return std::get<Attrs>(attrs);
  }
  template <typename Attrs>
  Attrs& as() {
    return std::get<Attrs>(attrs);
  }
  // These are false or empty for the operations that do not have them.
  bool noSignedWrap() const { return has(&WrapAttrs::noSignedWrap); }
  bool isRelaxed() const { return has(&FloatAttrs::relaxed); }
  bool isInteriorTest() const { return has(&IfAttrs::interiorTest); }
  AccessAttrs access() const;
  // The function or variable that a call or a global names, or null.
  std::string* symbol();
  const std::vector<int32_t>& pattern() const { return as<ShuffleAttrs>().pattern; }

  bool isAccess() const { return hasTrait(op, kAccess); }
  bool isStore() const { return isAccess() && results.empty(); }
  Space space() const { return spaceOf(operands[kBaseOperand]->type.scalar); }
  bool isMasked() const { return !operands[kMaskOperand]->is(1); }
  // The type of what an access reads or writes.
  Type dataType() const { return results.empty() ? operands[kValueOperand]->type : result()->type; }
  // These three do not look into nested blocks.
  bool reads() const { return hasTrait(op, kReads) && !has(&CallAttrs::pure); }
  bool writes() const { return hasTrait(op, kWrites) ? !has(&CallAttrs::pure) : isAccess() && access().isVolatile; }
  bool isPure() const { return !reads() && !writes() && !hasTrait(op, kUnique); }

 private:
  template <typename Attrs>
  bool has(bool Attrs::* flag) const {
    const Attrs* own = std::get_if<Attrs>(&attrs);
    return own != nullptr && own->*flag;
  }
};

struct Block {
  std::vector<std::unique_ptr<Value>> params;
  std::vector<std::unique_ptr<Instruction>> instructions;
  Instruction* owner = nullptr;  // null for a function's own block

  Value* param(size_t i) const { return params[i].get(); }
  Values paramValues() const;
  Value* addParam(Type type);
  Instruction& yield() const { return *instructions.back(); }
};

inline bool Value::isOp(Op op) const { return def != nullptr && def->op == op; }
inline bool Value::hasTrait(unsigned traits) const { return def != nullptr && ir::hasTrait(def->op, traits); }
inline Value* Value::operand(size_t i) const { return def->operands[i]; }

// Lowered code has the forms that its target wants, so no algebraic rule changes it any more.
enum class Stage : uint8_t { WorkItem, Simd, Lowered };

// What a function is to the kernel variant that holds it.
enum class Role : uint8_t {
  Plain,
  InteriorTest,  // tells whether a gang may run the interior version
  Edge,          // the version that assumes nothing; it reads arguments and queries as the entry function does
  ThreadStart,   // a thread runs these two before and after its units
  ThreadEnd,
};

struct Function {
  std::string name;        // unique in the module
  std::string sourceName;  // as the user wrote it; empty in the built-in library
  std::vector<Type> resultTypes;
  std::unique_ptr<Block> body = std::make_unique<Block>();
  Location location;
  bool internal = false;  // not visible to other modules when linking
  Stage stage = Stage::WorkItem;
  Role role = Role::Plain;

  bool isLibrary() const { return sourceName.empty(); }

  // Equal constants of one function are the same Value.
  Value* constant(Type type, uint64_t bits);
  Value* constant(Type type, std::vector<uint64_t> elements);

 private:
  std::map<std::pair<uint64_t, std::vector<uint64_t>>, std::unique_ptr<Value>> constants_;
};

// A pointer among the first bytes of a variable. Those bytes hold its distance from the start of the other variable.
struct StoredAddress {
  uint64_t offset = 0;
  std::string symbol;
  bool operator==(const StoredAddress&) const = default;
};

struct GlobalVariable {
  std::string name;  // unique in the module
  std::string sourceName;
  Space space = Space::Constant;  // or Local, or Global
  uint64_t size = 0;
  uint32_t alignment = 1;
  Scalar element = Scalar::I8;  // a hint for printing
  std::vector<uint8_t> bytes;   // of a constant; a global variable starts with these, and zeros after them
  bool internal = false;
  std::optional<Placement> placement;  // in a complete program, only of those in the buffer of its variables
  std::vector<StoredAddress> addresses;
};

// A comment of the source, with the line of the code that it describes.
struct Comment {
  Location location;
  std::string text;  // without comment markers
};

// A use of a macro, enumerator or constant of the source that stands for a number.
struct NamedNumber {
  Location location;
  std::string name;
  Scalar scalar = Scalar::I32;
  uint64_t bits = 0;
};

// A call of one of the source's functions, whose instructions now stand in its caller.
struct InlinedCall {
  std::string sourceName;
  Location function;
  Location site;
  uint32_t parameterCount = 0;
};

struct Module {
  std::vector<std::string> files;
  std::vector<Comment> comments;
  std::vector<NamedNumber> numbers;
  std::vector<InlinedCall> inlinedCalls;
  std::vector<GlobalVariable> globals;
  std::vector<std::unique_ptr<Function>> functions;
  std::vector<KernelSignature> kernels;  // each has the function of its name

  Function* findFunction(std::string_view name) const;
  Function* findFunction(Role role) const;
  const GlobalVariable* findGlobal(std::string_view name) const;
  // What a `global` instruction names.
  const GlobalVariable& globalAt(const Value* address) const;
  const KernelSignature* findKernel(std::string_view name) const;
  Function& addFunction(std::string name);
};

// Visits every instruction in order, each before those in its blocks.
template <typename Visitor>
void walk(const Block& block, Visitor&& visit) {
  for (const auto& instruction : block.instructions) {
    visit(*instruction);
    for (const auto& nested : instruction->blocks) walk(*nested, visit);
  }
}

// Gives the function and all that it calls, each after its callees.
std::vector<Function*> calledFrom(const Module& module, Function& root);

double toDouble(uint64_t bits, Scalar scalar);
uint64_t fromDouble(double number, Scalar scalar);

}  // namespace cl2cm::ir
