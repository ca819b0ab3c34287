// The processors that code can be generated for.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "translator/devices/device.h"

namespace cl2cm::cpu {

// Sse2 is the fallback for hosts below SSE4.
enum class Isa : uint8_t { Sse2, Sse4, Avx2, Avx512, Neon };

struct Machine {
  Isa isa = Isa::Sse2;
  std::string triple;
  std::string cpu;       // as LLVM names it
  std::string features;  // likewise
  // The smallest elements that one instruction permutes across 64 bytes, or 0 for none.
  unsigned widePermuteBytes = 0;

  unsigned registerBytes() const { return isa == Isa::Avx512 ? 64 : isa == Isa::Avx2 ? 32 : 16; }
  bool hasMaskRegisters() const { return isa == Isa::Avx512; }
  bool hasGathers() const { return isa == Isa::Avx2 || isa == Isa::Avx512; }
  // Whether a gather beats two scalar loads for each lane.
  bool hasFastGathers() const { return isa == Isa::Avx512 && !cpu.starts_with("znver"); }
  bool permutesWide(unsigned elementBytes) const {
    return isa == Isa::Avx512 && widePermuteBytes != 0 && elementBytes >= widePermuteBytes;
  }
  bool hasMaskedAccess(unsigned elementBytes) const {
    return isa == Isa::Avx512 || (isa == Isa::Avx2 && elementBytes >= 4);
  }
};

// "host" (or empty), "sse2", "sse4", "avx2", "avx512" or "neon". The x86 levels are x86-64-v1 to v4.
// For tests, "as_avx512" gives the code of that level in a form that the host can run.
std::optional<Machine> findMachine(std::string_view level);

devices::Device deviceOf(const Machine& machine);

}  // namespace cl2cm::cpu
