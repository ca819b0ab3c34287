// The instructions that compute.
#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <type_traits>

#include "emulators/simulator/maths_unit.h"
#include "emulators/simulator/operands.h"

namespace cl2cm::sim {
namespace {

template <typename T>
uint32_t compare(Condition condition, unsigned lanes, const T* a, const T* b) {
  auto each = [&](auto holds) {
    uint32_t bits = 0;
    for (unsigned lane = 0; lane < lanes; ++lane) bits |= uint32_t{holds(a[lane], b[lane])} << lane;
    return bits;
  };
  switch (condition) {
    case Condition::Eq: return each(std::equal_to());
    case Condition::Ne: return each(std::not_equal_to());
    case Condition::Gt: return each(std::greater());
    case Condition::Ge: return each(std::greater_equal());
    case Condition::Lt: return each(std::less());
    case Condition::Le: return each(std::less_equal());
    case Condition::Unordered: return each([](T x, T y) { return std::isnan(x) || std::isnan(y); });
    default: throw Fault("it cannot have this condition");
  }
}

uint64_t bitwise(uint8_t truthTable, uint64_t a, uint64_t b, uint64_t c) {
  uint64_t result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    if ((truthTable >> row & 1) != 0) result |= (row & 1 ? a : ~a) & (row & 2 ? b : ~b) & (row & 4 ? c : ~c);
  }
  return result;
}

// One execution of an instruction.
template <typename T>
class Operation {
 public:
  Operation(HardwareThread& thread, const MachineInstruction& instruction)
      : thread_(thread), instruction_(instruction), mask_(thread.enabledFor(instruction)) {}

  void execute() {
    const Opcode opcode = instruction_.opcode;
    const uint32_t predicate = thread_.predicateOf(instruction_);
    if (opcode != Opcode::Sel) mask_ &= predicate;
    if (mask_ == 0) return;
    if constexpr (!kIsInteger) {
      if (opcode == Opcode::Madm || opcode == Opcode::Invm || opcode == Opcode::Rsqrtm)
        return refine<T>(thread_, instruction_, mask_);
    }
    readSource(thread_, instruction_, instruction_.sources[0], a_);
    if (instruction_.sourceCount > 1) readSource(thread_, instruction_, instruction_.sources[1], b_);
    if (instruction_.sourceCount > 2) readSource(thread_, instruction_, instruction_.sources[2], c_);
    switch (opcode) {
      case Opcode::Mov:
      case Opcode::Movi: break;
      case Opcode::Cmp: return writeComparison();
      case Opcode::Sel: return instruction_.condition == Condition::None ? choose(predicate) : chooseExtreme();
      case Opcode::Csel: return choose(test(c_, kZeros, instruction_.isUnsigned64));
      default: calculate();
    }
    if (instruction_.writesAccumulator && !setsAccumulator_) {
      setAccumulators([&](unsigned lane) { return toAccumulator(a_[lane]); });
    }
    if (instruction_.condition == Condition::None) return write();
    const Lanes<T> exact = a_;
    write();
    writeFlags(thread_, instruction_,
               instruction_.condition == Condition::Overflow
                   ? compare(Condition::Ne, instruction_.lanes, exact.data(), a_.data())
                   : test(a_, kZeros, instruction_.destination.type == DataType::UQ),
               mask_);
  }

 private:
  static constexpr bool kIsInteger = std::is_integral_v<T>;
  static constexpr Lanes<T> kZeros{};

  // The result replaces the first source.
  template <typename Function>
  void each(Function function) {
    for (unsigned lane = 0, lanes = instruction_.lanes; lane < lanes; ++lane) {
      if constexpr (std::is_invocable_v<Function, T>) {
        a_[lane] = static_cast<T>(function(a_[lane]));
      } else if constexpr (std::is_invocable_v<Function, T, T>) {
        a_[lane] = static_cast<T>(function(a_[lane], b_[lane]));
      } else {
        a_[lane] = static_cast<T>(function(a_[lane], b_[lane], c_[lane]));
      }
    }
  }

  void write() { writeDestination(thread_, instruction_, instruction_.destination, a_, mask_); }

  uint32_t test(const Lanes<T>& a, const Lanes<T>& b, bool isUnsigned) const {
    if constexpr (kIsInteger) {
      if (isUnsigned) {
        return compare(instruction_.condition, instruction_.lanes, reinterpret_cast<const uint64_t*>(a.data()),
                       reinterpret_cast<const uint64_t*>(b.data()));
      }
    }
    return compare(instruction_.condition, instruction_.lanes, a.data(), b.data());
  }

  // Whatever its type, the destination gets all ones or all zeros.
  void writeComparison() {
    const uint32_t bits = test(a_, b_, instruction_.isUnsigned64);
    if (instruction_.destination.file != Operand::File::Null) {
      Operand destination = instruction_.destination;
      const unsigned size = sizeOf(destination.type);
      if (isFloat(destination.type)) destination.type = size == 2 ? DataType::W : size == 4 ? DataType::D : DataType::Q;
      Lanes<int64_t> values;
      for (unsigned lane = 0; lane < instruction_.lanes; ++lane) values[lane] = -int64_t{bits >> lane & 1};
      writeDestination(thread_, instruction_, destination, values, mask_);
    }
    writeFlags(thread_, instruction_, bits, mask_);
  }

  void choose(uint32_t first) {
    for (unsigned lane = 0; lane < instruction_.lanes; ++lane)
      a_[lane] = (first >> lane & 1) != 0 ? a_[lane] : b_[lane];
    write();
  }

  // A minimum or maximum prefers a number to a NaN, and takes -0 for less than +0. Other conditions are plain.
  void chooseExtreme() {
    uint32_t first = test(a_, b_, instruction_.isUnsigned64);
    if constexpr (!kIsInteger) {
      const bool isMinimum = instruction_.condition == Condition::Lt;
      if (!isMinimum && instruction_.condition != Condition::Ge) return choose(first);
      for (unsigned lane = 0; lane < instruction_.lanes; ++lane) {
        if (std::isnan(b_[lane])) first |= 1u << lane;
        if (a_[lane] == b_[lane])
          first = (first & ~(1u << lane)) | uint32_t{std::signbit(a_[lane]) == isMinimum} << lane;
      }
    }
    choose(first);
  }

  static int64_t toAccumulator(T value) {
    int64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    return bits;
  }

  void readAccumulators() {
    for (unsigned lane = 0; lane < instruction_.lanes; ++lane)
      std::memcpy(&c_[lane], &implicitAccumulator(thread_, instruction_, lane), sizeof(T));
    if constexpr (!kIsInteger) {
      if (instruction_.destination.type != DataType::HF) return;
      for (unsigned lane = 0; lane < instruction_.lanes; ++lane)
        c_[lane] = loadAs<_Float16>(reinterpret_cast<const std::byte*>(&c_[lane]));
    }
  }

  template <typename Value>
  void setAccumulators(Value value) {
    setsAccumulator_ = true;
    for (unsigned lane = 0; lane < instruction_.lanes; ++lane) {
      if ((mask_ >> lane & 1) != 0) implicitAccumulator(thread_, instruction_, lane) = value(lane);
    }
  }

  void calculate()
    requires(!kIsInteger)
  {
    switch (instruction_.opcode) {
      case Opcode::Add: return each([](T a, T b) { return a + b; });
      case Opcode::Mul: return each([](T a, T b) { return a * b; });
      case Opcode::Mad: return each([](T a, T b, T c) { return std::fma(b, c, a); });
      case Opcode::Mac: readAccumulators(); return each([](T a, T b, T c) { return std::fma(a, b, c); });
      case Opcode::Lrp: return each([](T a, T b, T c) { return b * a + c * (1 - a); });
      case Opcode::Frc: return each([](T a) { return std::min(a - std::floor(a), std::nextafter(T{1}, T{0})); });
      case Opcode::Rndd: return each([](T a) { return std::floor(a); });
      case Opcode::Rndu: return each([](T a) { return std::ceil(a); });
      case Opcode::Rndz: return each([](T a) { return std::trunc(a); });
      case Opcode::Rnde:
        return each([](T a) { return std::abs(a - std::trunc(a)) == T{0.5} ? 2 * std::round(a / 2) : std::round(a); });
      default:
        if (instruction_.domain == Domain::Double) throw Fault("it takes no doubles");
        if (instruction_.sourceCount == 1) b_ = kZeros;
        return each([&](T a, T b) { return approximate(instruction_.opcode, a, b); });
    }
  }

  void calculate()
    requires kIsInteger
  {
    using U = uint64_t;
    switch (instruction_.opcode) {
      case Opcode::Add: return each([](U a, U b) { return a + b; });
      case Opcode::Add3: return each([](U a, U b, U c) { return a + b + c; });
      case Opcode::Avg: return each([](T a, T b) { return (a + b + 1) >> 1; });
      case Opcode::Mul: return each([](U a, U b) { return a * b; });
      case Opcode::Mad: return each([](U a, U b, U c) { return a + b * c; });
      case Opcode::Mac: readAccumulators(); return each([](U a, U b, U c) { return a * b + c; });
      case Opcode::Mach:
      case Opcode::Macl: return finishProduct();
      case Opcode::Addc:
      case Opcode::Subb: return addWithCarry();
      case Opcode::Dp4a: return dotProduct();
      case Opcode::Quotient: return each([](T a, T b) { return b == 0 ? T{-1} : a / b; });
      case Opcode::Remainder: return each([](T a, T b) { return b == 0 ? T{-1} : a % b; });
      case Opcode::Not: return each([](U a) { return ~a; });
      case Opcode::And: return each([](U a, U b) { return a & b; });
      case Opcode::Or: return each([](U a, U b) { return a | b; });
      case Opcode::Xor: return each([](U a, U b) { return a ^ b; });
      case Opcode::Bfn: return each([&](U a, U b, U c) { return bitwise(instruction_.truthTable, a, b, c); });
      case Opcode::Smov: mask_ = (mask_ & b_[0]) != 0 ? 1 : 0; return;
      default: return moveBits();
    }
  }

  void moveBits() {
    using U = uint64_t;
    const DataType type = instruction_.sources[0].type;
    const unsigned width = 8 * sizeOf(type);
    const U ones = ~U{0} >> (64 - width);
    const U countMask = width == 64 || sizeOf(instruction_.destination.type) == 8 ? 63 : 31;
    auto rotate = [&](U a, U count) { return (a << (count % width) | (a & ones) >> (-count % width)) & ones; };
    switch (instruction_.opcode) {
      case Opcode::Shl: return each([&](U a, U b) { return a << (b & countMask); });
      case Opcode::Shr: return each([&](U a, U b) { return (a & (ones | UINT32_MAX)) >> (b & countMask); });
      case Opcode::Asr: return each([&](T a, U b) { return a >> (b & countMask); });
      case Opcode::Rol: return each(rotate);
      case Opcode::Ror: return each([&](U a, U b) { return rotate(a, -b); });
      case Opcode::Lzd: return each([](uint32_t a) { return std::countl_zero(a); });
      case Opcode::Fbl: return each([](uint32_t a) { return a == 0 ? -1 : std::countr_zero(a); });
      case Opcode::Fbh:
        return each([](T a) {
          const auto bits = static_cast<uint32_t>(a < 0 ? ~a : a);
          return bits == 0 ? -1 : std::countl_zero(bits);
        });
      case Opcode::Cbit: return each([&](U a) { return std::popcount(a & ones); });
      case Opcode::Bfrev:
        return each([](uint32_t a) {
          uint32_t reversed = 0;
          for (unsigned bit = 0; bit < 32; ++bit) reversed |= (a >> bit & 1) << (31 - bit);
          return reversed;
        });
      case Opcode::Bfe:
        return each([&](U size, U first, T value) -> T {
          if (size % 32 == 0) return 0;
          const U top = static_cast<U>(value >> first % 32) << (64 - size % 32);
          return instruction_.sources[2].type == DataType::D ? static_cast<T>(top) >> (64 - size % 32)
                                                             : static_cast<T>(top >> (64 - size % 32));
        });
      case Opcode::Bfi1: return each([](U size, U first) { return lowBits(size % 32) << first % 32; });
      case Opcode::Bfi2:
        return each([](uint32_t mask, U inserted, U base) {
          return (inserted << std::countr_zero(mask) & mask) | (base & ~U{mask});
        });
      default: throw Fault("it takes no integers");
    }
  }

  // The accumulator holds the product with the second source's low word. From Gen11 on, a mach that leaves the
  // accumulator alone gives the low half.
  void finishProduct() {
    readAccumulators();
    each([](uint64_t a, T b, uint64_t c) { return c + (a * static_cast<uint64_t>(b >> 16) << 16); });
    const Family family = thread_.code->machine.family;
    const bool givesHighHalf = instruction_.opcode == Opcode::Mach &&
                               (instruction_.writesAccumulator || family == Family::Gen9 || family >= Family::Xe2);
    if (!givesHighHalf) return;
    setAccumulators([&](unsigned lane) { return a_[lane]; });
    each([](T a) { return a >> 32; });
  }

  void addWithCarry() {
    const bool subtracts = instruction_.opcode == Opcode::Subb;
    each([&](uint32_t a, uint32_t b) { return subtracts ? T{a} - b : T{a} + b; });
    setAccumulators([&](unsigned lane) { return a_[lane] >> 32 & 1; });
  }

  void dotProduct() {
    auto byte = [&](unsigned source, T word, unsigned index) -> T {
      const auto bits = static_cast<uint8_t>(word >> 8 * index);
      return instruction_.sources[source].type == DataType::D ? T{static_cast<int8_t>(bits)} : T{bits};
    };
    each([&](T sum, T b, T c) {
      for (unsigned i = 0; i < 4; ++i) sum += byte(1, b, i) * byte(2, c, i);
      return sum;
    });
  }

  HardwareThread& thread_;
  const MachineInstruction& instruction_;
  uint32_t mask_;
  bool setsAccumulator_ = false;
  Lanes<T> a_;
  Lanes<T> b_;
  Lanes<T> c_;
};

}  // namespace

void compute(HardwareThread& thread, const MachineInstruction& instruction) {
  switch (instruction.domain) {
    case Domain::Integer: return Operation<int64_t>(thread, instruction).execute();
    case Domain::Single: return Operation<float>(thread, instruction).execute();
    case Domain::Double: return Operation<double>(thread, instruction).execute();
  }
}

}  // namespace cl2cm::sim
