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
#include "translator/ir/type.h"

namespace cl2cm::ir {

enum OpTraits : uint8_t {
  kElementwise = 1,
  kCommutative = 2,
  kCompare = 4,
  kConvert = 8,
  kReads = 16,
  kWrites = 32,
  kUnique = 64,  // may be neither merged with an equal instruction nor moved
};

enum class Op : uint8_t {
#define CL2CM_OP(name, spelling, operands, traits) name,
#include "translator/ir/ops.def"
#undef CL2CM_OP
};

struct OpInfo {
  std::string_view spelling;
  int operandCount;
  unsigned traits;
};
std::span<const OpInfo> allOps();
inline const OpInfo& infoOf(Op op) { return allOps()[static_cast<size_t>(op)]; }
inline bool hasTrait(Op op, unsigned traits) { return (infoOf(op).traits & traits) != 0; }

enum class Space : uint8_t { Private, Global, Constant, Local };
enum class AtomicOp : uint8_t { Add, Sub, Exchange, CompareExchange, SMin, SMax, UMin, UMax, And, Or, Xor };
// The operation that merges the values of two updates into that of one, and the value that changes nothing. Neither
// exists for an exchange.
Op combinerOf(AtomicOp op);
uint64_t identityOf(AtomicOp op, Scalar scalar);

// All are I32 but Data and SlicePitch, which are I64. Specialisation removes the last three.
enum class ImageField : uint8_t { Width, Height, Depth, RowPitch, SlicePitch, Data, ChannelOrder, ChannelType };

// A query's `pattern`, if it has one, holds its largest possible value.
enum class Query : uint8_t {
  // These reach the back ends, as I32, or as I64 in a large launch. The front end makes all queries I64.
  GlobalSize,
  GlobalOffset,
  WorkDim,
  UnitId,  // the position of the work-group, or of the gang where gangs ignore groups
  GangId,  // the gang's number in its work-group
  // Between the choice of a gang and the vectoriser: the I32 position in the gang, 0 along a row and 1 across rows.
  Lane,
  // Only before the choice of a gang.
  GlobalId,
  LocalId,
  GroupId,
  LocalSize,
  NumGroups,
  SubGroupId,
  SubGroupLocalId,
  SubGroupSize,
  MaxSubGroupSize,
  NumSubGroups,
};

enum Flags : uint16_t {
  kNoSignedWrap = 1,  // add, sub, mul, shl: holds for the work-items that use the result, not for idle lanes
  kVolatile = 2,
  kPure = 4,             // call: the results depend on the operands alone
  kMaybeContiguous = 8,  // gather, scatter: each row is often consecutive elements, which is worth a test
  kUnroll = 16,          // loop: the source asks for unrolling
  kNoUnroll = 32,
  kInteriorTest = 64,  // if: picks between the interior version and the edge version
  kRelaxed = 128,      // floating point: the build options or a native_ function allow fast, inexact forms
  kImageAccess = 256,  // memory: pixels of an image
  kUnchanging = 512,   // load: nothing writes this memory during the launch
  kLaidOut = 1024,     // variable: it belongs to the gang, and accesses already tell the lanes apart
};

// Positions of the operands of memory instructions.
inline constexpr size_t kBaseOperand = 0;
inline constexpr size_t kOffsetOperand = 1;
inline constexpr size_t kMaskOperand = 2;
inline constexpr size_t kValueOperand = 3;

struct Location {
  uint32_t file = 0;  // index into Module::files
  uint32_t line = 0;  // 0 when unknown, as in the built-in library
  uint32_t column = 0;
  bool operator==(const Location&) const = default;
};

struct Attributes {
  int64_t index = 0;
  int64_t offset = 0;
  uint16_t flags = 0;
  Space space = Space::Private;
  std::string symbol;
  std::vector<int32_t> pattern;
  bool operator==(const Attributes&) const = default;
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
  Value* operand(size_t i) const;
};
using Values = std::vector<Value*>;

struct Instruction {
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
  bool has(Flags flag) const { return (attrs.flags & flag) != 0; }
  bool isAccess() const { return op >= Op::Load && op <= Op::StoreBlock; }
  bool isMasked() const { return !operands[kMaskOperand]->is(1); }
  // The type of what an access reads or writes.
  Type dataType() const { return results.empty() ? operands[kValueOperand]->type : result()->type; }
  // These three do not look into nested blocks.
  bool reads() const { return hasTrait(op, kReads) && !has(kPure); }
  bool writes() const { return (hasTrait(op, kWrites) && !has(kPure)) || has(kVolatile); }
  bool isPure() const { return !reads() && !writes() && !hasTrait(op, kUnique); }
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
inline Value* Value::operand(size_t i) const { return def->operands[i]; }

struct Function {
  std::string name;        // unique in the module
  std::string sourceName;  // as the user wrote it; empty in the built-in library
  std::vector<Type> resultTypes;
  std::unique_ptr<Block> body = std::make_unique<Block>();
  Location location;
  bool internal = false;  // not visible to other modules when linking

  // Equal constants of one function are the same Value.
  Value* constant(Type type, uint64_t bits);
  Value* constant(Type type, std::vector<uint64_t> elements);

 private:
  std::map<std::pair<uint64_t, std::vector<uint64_t>>, std::unique_ptr<Value>> constants_;
};

struct GlobalVariable {
  std::string name;  // unique in the module
  std::string sourceName;
  Space space = Space::Constant;  // or Local
  uint64_t size = 0;
  uint32_t alignment = 1;
  Scalar element = Scalar::I8;  // a hint for printing
  std::vector<uint8_t> bytes;   // of a constant
  bool internal = false;
};

// A comment of the source, with the line of the code that it describes.
struct Comment {
  Location location;
  std::string text;  // without comment markers
};

struct Module {
  std::vector<std::string> files;
  std::vector<Comment> comments;
  std::vector<GlobalVariable> globals;
  std::vector<std::unique_ptr<Function>> functions;
  std::vector<KernelSignature> kernels;  // each has the function of its name

  Function* findFunction(std::string_view name) const;
  const GlobalVariable* findGlobal(std::string_view name) const;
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

double toDouble(uint64_t bits, Scalar scalar);
uint64_t fromDouble(double number, Scalar scalar);

}  // namespace cl2cm::ir
