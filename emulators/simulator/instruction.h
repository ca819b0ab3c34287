// An instruction, decoded once into what its execution needs.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace cl2cm::sim {

inline constexpr unsigned kMaxLanes = 32;

// Where each register lies among a thread's bytes. Accumulators are wider than their type, and lie apart.
inline constexpr unsigned kGeneralBytes = 256 * 64;
inline constexpr unsigned kAddressRegister = kGeneralBytes;
inline constexpr unsigned kFlagRegisters = kAddressRegister + 64;
inline constexpr unsigned kControlRegister = kFlagRegisters + 32;
inline constexpr unsigned kStatusRegister = kControlRegister + 32;
inline constexpr unsigned kChannelEnableRegister = kStatusRegister + 32;
inline constexpr unsigned kNotificationRegister = kChannelEnableRegister + 32;
inline constexpr unsigned kScalarRegister = kNotificationRegister + 32;
inline constexpr unsigned kRegisterFileBytes = kScalarRegister + 64;
inline constexpr unsigned kAccumulatorBytes = 8 * 64;

// The last three are immediates that pack a vector.
enum class DataType : uint8_t { UB, B, UW, W, UD, D, UQ, Q, HF, F, DF, UV, V, VF };

constexpr unsigned sizeOf(DataType type) {
  constexpr uint8_t kSizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 2, 2, 4};
  return kSizes[static_cast<unsigned>(type)];
}
constexpr bool isFloat(DataType type) {
  return type == DataType::HF || type == DataType::F || type == DataType::DF || type == DataType::VF;
}

struct Operand {
  enum class File : uint8_t { Null, Direct, Indirect, Accumulator, Immediate };

  File file = File::Null;
  DataType type = DataType::UD;
  bool negated = false;  // for a logic operation, inverted
  bool absolute = false;
  bool addressPerRow = false;
  int8_t extended = -1;  // the mme register that holds what a division's or root's step keeps beyond the type
  uint8_t rowStride = 0;
  uint8_t width = 1;
  uint8_t stride = 0;
  int8_t step = -1;       // elements from lane to lane, if the region is that regular
  uint8_t registers = 0;  // of a message's payload, where the instruction gives them
  uint16_t start = 0;     // in bytes; for an indirect operand, of the address
  int16_t displacement = 0;
  uint64_t bits = 0;
  std::array<uint16_t, kMaxLanes> offsets{};  // of each lane from the start or its row's address, in bytes
};

enum class Opcode : uint8_t {
#define OPCODE(enumerator, mnemonic, unit, sources) enumerator,
#include "emulators/simulator/opcodes.def"
#undef OPCODE
};

enum class Unit : uint8_t { Arithmetic, Logic, Maths, Branch, Send, Other };

// What an operation computes in.
enum class Domain : uint8_t { Integer, Single, Double };

enum class Condition : uint8_t { None, Eq, Ne, Gt, Ge, Lt, Le, Overflow, Unordered, EarlyOut };

struct Predicate {
  enum class Kind : uint8_t { None, PerLane, Any, All, AnyOfPair, AllOfPair };
  Kind kind = Kind::None;
  bool inverted = false;
  uint8_t group = 0;  // lanes that Any and All combine
};

enum class SharedFunction : uint8_t {
  InDescriptor,
  Sampler,
  Gateway,
  Spawner,
  ConstantCache,
  DataCache0,
  DataCache1,
  Untyped,
  Typed,
  Slm,
};

struct MachineInstruction {
  Opcode opcode = Opcode::Illegal;
  Unit unit = Unit::Other;
  Domain domain = Domain::Integer;
  Condition condition = Condition::None;
  Predicate predicate;
  uint8_t lanes = 1;
  uint8_t firstLane = 0;
  uint8_t flagBit = 0;  // where the flag register of the predicate and the condition starts
  uint8_t sourceCount = 0;
  uint8_t truthTable = 0;  // of bfn
  bool noMask = false;
  bool saturates = false;
  bool writesAccumulator = false;
  bool endsThread = false;
  bool branchControl = false;
  bool isUnsigned64 = false;  // its integers compare and convert as unsigned
  SharedFunction function = SharedFunction::InDescriptor;
  uint16_t cycles = 1;
  int32_t meetingPoint = -1;  // where lanes may wait for this instruction, an index among those of the code
  uint32_t jip = 0;           // labels: first addresses, then indices
  uint32_t uip = 0;
  uint32_t addressOffset = 0;  // of a send whose extended descriptor is a register
  Operand destination;
  std::array<Operand, 4> sources;  // of a send: two payloads, the extended descriptor and the descriptor

  uint32_t address = 0;
  std::string text;
  std::string objection;  // why it may not execute
};

}  // namespace cl2cm::sim
