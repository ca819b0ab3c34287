#include "emulators/simulator/operands.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>
#include <type_traits>

namespace cl2cm::sim {
namespace {

using File = Operand::File;
using Half = _Float16;

template <typename T>
constexpr bool kIsReal = !std::is_integral_v<T>;

// Calls visit with a value of the C++ type.
template <typename Visit>
[[gnu::always_inline]] inline void withType(DataType type, Visit visit) {
  switch (type) {
    case DataType::UB: return visit(uint8_t{});
    case DataType::B: return visit(int8_t{});
    case DataType::UW: return visit(uint16_t{});
    case DataType::W: return visit(int16_t{});
    case DataType::UD: return visit(uint32_t{});
    case DataType::D: return visit(int32_t{});
    case DataType::UQ: return visit(uint64_t{});
    case DataType::Q: return visit(int64_t{});
    case DataType::HF: return visit(Half{});
    case DataType::F: return visit(float{});
    case DataType::DF: return visit(double{});
    default: throw Fault("only an immediate can pack a vector");
  }
}

template <typename Stored>
bool flushesDenormals(const HardwareThread& thread) {
  constexpr uint32_t kKeepBit = sizeof(Stored) == 2 ? 0x400 : sizeof(Stored) == 4 ? 0x80 : 0x40;
  return kIsReal<Stored> && (thread.get<uint32_t>(kControlRegister) & kKeepBit) == 0;
}

template <typename Stored, typename T>
T flushed(T value) {
  constexpr double kSmallest = sizeof(Stored) == 2 ? 0x1p-14 : sizeof(Stored) == 4 ? 0x1p-126 : 0x1p-1022;
  const auto wide = static_cast<double>(value);
  return std::abs(wide) < kSmallest ? static_cast<T>(std::copysign(0.0, wide)) : value;
}

// A byte offset among the general registers, or one past them where the address is no element's.
unsigned indirectOffset(const HardwareThread& thread, const Operand& operand, unsigned lane) {
  const unsigned row = operand.addressPerRow ? lane / operand.width : 0;
  const uint16_t offset = thread.get<uint16_t>(operand.start + 2 * row) + operand.displacement + operand.offsets[lane];
  return offset % sizeOf(operand.type) == 0 && offset < thread.code->generalBytes ? offset : kGeneralBytes;
}

// Packed integers line up with the destination's words, so a destination of dwords takes every other one.
template <typename T>
void unpackImmediate(const MachineInstruction& instruction, const Operand& source, T* values) {
  for (unsigned lane = 0; lane < instruction.lanes; ++lane) {
    if (source.type == DataType::VF) {
      const uint32_t byte = field(source.bits, lane % 4 * 8, 8);
      const uint32_t magnitude = (byte & 0x7f) == 0 ? 0 : ((byte & 0x7f) << 19) + (124u << 23);
      values[lane] = static_cast<T>(std::bit_cast<float>((byte & 0x80) << 24 | magnitude));
    } else {
      const int nibble = static_cast<int>(field(source.bits, instruction.destination.offsets[lane] / 2 % 8 * 4, 4));
      values[lane] = static_cast<T>(source.type == DataType::V && nibble > 7 ? nibble - 16 : nibble);
    }
  }
}

template <typename Stored, typename T>
void readElements(const HardwareThread& thread, const Operand& source, unsigned lanes, T* __restrict values) {
  const std::byte* start = thread.registers.data() + source.start;
  auto each = [&](auto place) {
    for (unsigned lane = 0; lane < lanes; ++lane) values[lane] = static_cast<T>(loadAs<Stored>(place(lane)));
  };
  auto all = [&](const void* place) {
    std::fill_n(values, lanes, static_cast<T>(loadAs<Stored>(static_cast<const std::byte*>(place))));
  };
  static constexpr uint32_t kUndefined[] = {kPoison, kPoison};
  switch (source.file) {
    case File::Direct:
      if (source.step == 0) return all(start);
      if (source.step == 1) return each([&](unsigned lane) { return start + size_t{lane} * sizeof(Stored); });
      return each([&](unsigned lane) { return start + source.offsets[lane]; });
    case File::Immediate: return all(&source.bits);
    case File::Null: return all(kUndefined);
    case File::Accumulator:
      return each([&](unsigned lane) {
        return reinterpret_cast<const std::byte*>(&thread.accumulators[(source.start + source.offsets[lane]) / 2]);
      });
    case File::Indirect:
      // Idle lanes may hold any address.
      return each([&](unsigned lane) {
        const unsigned offset = indirectOffset(thread, source, lane);
        return offset < kGeneralBytes ? thread.registers.data() + offset
                                      : reinterpret_cast<const std::byte*>(kUndefined);
      });
  }
}

template <typename Stored, typename T>
Stored convert(T value, const MachineInstruction& instruction) {
  using Limits = std::numeric_limits<Stored>;
  if constexpr (kIsReal<Stored>) {
    if (instruction.saturates) return static_cast<Stored>(value > 0 ? std::min<T>(value, 1) : T{0});
    if (!kIsReal<T> && instruction.isUnsigned64) return static_cast<Stored>(static_cast<uint64_t>(value));
    return static_cast<Stored>(value);
  } else if constexpr (kIsReal<T>) {
    if (std::isnan(value)) return 0;
    if (value >= std::ldexp(T{1}, Limits::digits)) return Limits::max();
    return value <= static_cast<T>(Limits::min()) ? Limits::min() : static_cast<Stored>(value);
  } else {
    if (!instruction.saturates) return static_cast<Stored>(value);
    if (instruction.isUnsigned64) return static_cast<Stored>(std::min<uint64_t>(value, Limits::max()));
    constexpr auto kMax = static_cast<int64_t>(std::min<uint64_t>(Limits::max(), INT64_MAX));
    return static_cast<Stored>(std::clamp<int64_t>(value, Limits::min(), kMax));
  }
}

template <typename Stored, typename T>
void writeElements(HardwareThread& thread, const MachineInstruction& instruction, const Operand& destination, T* values,
                   uint32_t mask) {
  const unsigned lanes = instruction.lanes;
  Lanes<Stored> stored;
  if (!instruction.saturates && !kIsReal<T> && !kIsReal<Stored>) {
    for (unsigned lane = 0; lane < lanes; ++lane) stored[lane] = static_cast<Stored>(values[lane]);
  } else {
    for (unsigned lane = 0; lane < lanes; ++lane) stored[lane] = convert<Stored>(values[lane], instruction);
  }
  if (flushesDenormals<Stored>(thread)) {
    for (unsigned lane = 0; lane < lanes; ++lane) stored[lane] = flushed<Stored>(stored[lane]);
  }
  std::byte* start = thread.registers.data() + destination.start;
  if (destination.file == File::Direct && destination.step == 1 && mask == lowBits(lanes)) {
    std::memcpy(start, stored.data(), lanes * sizeof(Stored));
  } else if (destination.file != File::Null) {
    for (; mask != 0; mask &= mask - 1) {
      const unsigned lane = std::countr_zero(mask);
      if (destination.file == File::Direct) {
        storeAs(start + destination.offsets[lane], stored[lane]);
      } else if (destination.file == File::Indirect) {
        const unsigned offset = indirectOffset(thread, destination, lane);
        if (offset == kGeneralBytes) throw Fault("its indirect destination is misaligned or outside the registers");
        thread.set(offset, stored[lane]);
      } else {
        int64_t& accumulator = thread.accumulators[(destination.start + destination.offsets[lane]) / 2];
        if (kIsReal<T> || kIsReal<Stored> || instruction.saturates) {
          accumulator = 0;
          std::memcpy(&accumulator, &stored[lane], sizeof(Stored));
        } else {
          accumulator = static_cast<int64_t>(values[lane]);
        }
      }
    }
  }
  if (instruction.condition == Condition::None) return;
  for (unsigned lane = 0; lane < lanes; ++lane) values[lane] = static_cast<T>(stored[lane]);
}

}  // namespace

template <typename T>
void readSource(const HardwareThread& thread, const MachineInstruction& instruction, const Operand& source,
                Lanes<T>& values) {
  const unsigned lanes = instruction.lanes;
  if (source.file == File::Immediate && source.type >= DataType::UV)
    return unpackImmediate(instruction, source, values.data());
  withType(source.type, [&]<typename Stored>(Stored) {
    if constexpr (kIsReal<T> || !kIsReal<Stored>) readElements<Stored>(thread, source, lanes, values.data());
    if (!flushesDenormals<Stored>(thread)) return;
    for (unsigned lane = 0; lane < lanes; ++lane) values[lane] = flushed<Stored>(values[lane]);
  });
  if (!source.absolute && !source.negated) return;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    T& value = values[lane];
    if constexpr (kIsReal<T>) {
      if (source.absolute) value = std::abs(value);
      if (source.negated) value = -value;
    } else if (instruction.unit == Unit::Logic) {
      value = ~value;
    } else if ((source.absolute && value < 0 && source.type != DataType::UQ) != source.negated) {
      value = static_cast<T>(-static_cast<uint64_t>(value));
    }
  }
}

template <typename T>
void writeDestination(HardwareThread& thread, const MachineInstruction& instruction, const Operand& destination,
                      Lanes<T>& values, uint32_t mask) {
  withType(destination.type, [&]<typename Stored>(Stored) {
    writeElements<Stored>(thread, instruction, destination, values.data(), mask);
  });
  if (destination.start == kControlRegister) adoptRoundingMode(thread);
}

template void readSource(const HardwareThread&, const MachineInstruction&, const Operand&, Lanes<int64_t>&);
template void readSource(const HardwareThread&, const MachineInstruction&, const Operand&, Lanes<float>&);
template void readSource(const HardwareThread&, const MachineInstruction&, const Operand&, Lanes<double>&);
template void writeDestination(HardwareThread&, const MachineInstruction&, const Operand&, Lanes<int64_t>&, uint32_t);
template void writeDestination(HardwareThread&, const MachineInstruction&, const Operand&, Lanes<float>&, uint32_t);
template void writeDestination(HardwareThread&, const MachineInstruction&, const Operand&, Lanes<double>&, uint32_t);

int64_t& implicitAccumulator(HardwareThread& thread, const MachineInstruction& instruction, unsigned lane) {
  const Operand& destination = instruction.destination;
  const unsigned start =
      destination.file == File::Indirect ? 0 : destination.start % thread.code->machine.registerBytes;
  return thread.accumulators.at((start + destination.offsets[lane]) / 2);
}

void writeFlags(HardwareThread& thread, const MachineInstruction& instruction, uint32_t bits, uint32_t mask) {
  const unsigned offset = kFlagRegisters + instruction.flagBit / 8;
  const uint32_t written = mask << instruction.firstLane;
  thread.set(offset, (thread.get<uint32_t>(offset) & ~written) | (bits << instruction.firstLane & written));
}

void adoptRoundingMode(const HardwareThread& thread) {
  constexpr int kModes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  std::fesetround(kModes[field(thread.get<uint32_t>(kControlRegister), 4, 2)]);
}

}  // namespace cl2cm::sim
