#include "translator/cpu/machine.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <vector>

namespace cl2cm::cpu {
namespace {

constexpr const char* kX86Triple = "x86_64-unknown-linux-gnu";
constexpr const char* kArmTriple = "aarch64-unknown-linux-gnu";

// The passes decide when to gather and how wide vectors are, so LLVM's own preferences must not overrule it.
Machine tuned(Machine machine) {
  if (!machine.hasGathers()) return machine;
  if (!machine.features.empty()) machine.features += ',';
  machine.features += "+fast-gather,-prefer-256-bit";
  return machine;
}

Machine hostMachine() {
  const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  const auto has = [&](auto... names) { return (features.lookup(names) && ...); };
  Machine machine{.cpu = llvm::sys::getHostCPUName().str()};
#if defined(__aarch64__)
  constexpr bool kArm = true;
#else
  constexpr bool kArm = false;
#endif
  machine.triple = kArm ? kArmTriple : kX86Triple;
  machine.isa = kArm                                                 ? Isa::Neon
                : has("avx512f", "avx512bw", "avx512dq", "avx512vl") ? Isa::Avx512
                : has("avx2", "fma")                                 ? Isa::Avx2
                : has("sse4.2")                                      ? Isa::Sse4
                                                                     : Isa::Sse2;
  if (machine.isa == Isa::Avx512) machine.widePermuteBytes = has("avx512vbmi") ? 1 : 2;
  std::vector<std::string> switches;
  for (const auto& feature : features) switches.push_back((feature.second ? "+" : "-") + feature.first().str());
  std::ranges::sort(switches);
  for (const std::string& text : switches) machine.features += (machine.features.empty() ? "" : ",") + text;
  return machine;
}

// All choices of ours are those for AVX-512, and LLVM fits the vectors to the host's registers.
std::optional<Machine> hostActingAsAvx512() {
  Machine machine = tuned(hostMachine());
  if (!machine.hasGathers()) return std::nullopt;
  machine.isa = Isa::Avx512;
  return machine;
}

}  // namespace

std::optional<Machine> findMachine(std::string_view level) {
  if (level.empty() || level == "host") return tuned(hostMachine());
  if (level == "sse2") return Machine{Isa::Sse2, kX86Triple, "x86-64"};
  if (level == "sse4") return Machine{Isa::Sse4, kX86Triple, "x86-64-v2"};
  if (level == "avx2") return tuned({Isa::Avx2, kX86Triple, "x86-64-v3"});
  if (level == "avx512") return tuned({Isa::Avx512, kX86Triple, "x86-64-v4", "", 2});
  if (level == "neon") return Machine{Isa::Neon, kArmTriple, "generic", "+neon"};
  if (level == "as_avx512") return hostActingAsAvx512();
  return std::nullopt;
}

devices::Device deviceOf(const Machine& machine) {
  const bool hasManyRegisters = machine.isa == Isa::Avx512 || machine.isa == Isa::Neon;
  return {.registerBytes = machine.registerBytes(),
          .registerCount = hasManyRegisters ? 32U : 16U,
          .convertsLongs = hasManyRegisters,
          .convertsHalves = machine.isa != Isa::Sse2 && machine.isa != Isa::Sse4,
          .picksBytes = machine.isa == Isa::Sse4 || machine.hasGathers(),
          .narrowestPermute = machine.isa == Isa::Avx512 ? machine.widePermuteBytes : 0,
          .hasGathers = machine.hasGathers(),
          .hasFastGathers = machine.hasFastGathers(),
          .runsGroupOnOneThread = true};
}

}  // namespace cl2cm::cpu
