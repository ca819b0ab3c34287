// The tables by which a library's C function tells embedded/call_support.cpp about its kernel.
#pragma once

#include <cstdint>

namespace cl2cm::library {

// A C function stores each argument in a slot of 8 bytes, with integers extended.
enum class Passing : uint32_t { Scalar, Address, Buffer, Image, Sampler, LocalSize };

struct ArgRow {
  Passing passing;
  uint32_t channelOrder;
  uint32_t channelType;
  uint32_t sampler;
  uint32_t localBytes;
  uint32_t aliasClass;
  uint64_t hasValue;
  int64_t value;
};

struct VariantRow {
  uint32_t level;         // from 1; the x86-64 level, where that is the architecture
  uint32_t localSize[3];  // zeros if the kernel cannot tell
  uint32_t allowsOffset;
  uint32_t allowsLarge;
  uint32_t allowsOverlap;
};

// Its parameters are the range, the slots and their number, and then per variant, in order of preference: the
// CpuKernel's address, a VariantRow, and an ArgRow per argument. The number of variants comes last.
inline constexpr const char* kCallSymbol = "cl2cmCall";

}  // namespace cl2cm::library
