#include "emulators/simulator/maths_unit.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "emulators/simulator/operands.h"

namespace cl2cm::sim {
namespace {

// One of the two floats around the exact value, which for a quarter of all values is the farther one.
float withinOneUlp(double exact) {
  const auto nearest = static_cast<float>(exact);
  if (nearest == exact || !std::isnormal(nearest)) return nearest;
  if (std::bit_cast<uint32_t>(nearest) * 0x9e3779b1u >> 30 != 0) return nearest;
  const float farther = std::nextafter(nearest, exact > nearest ? INFINITY : -INFINITY);
  return std::isnormal(farther) ? farther : nearest;
}

// The sine and cosine have an absolute error of up to 0.0008.
float coarse(double exact) { return static_cast<float>(std::round(exact * 0x1p11) * 0x1p-11); }

// a * b + c, rounded once to T's precision but with an exponent of any size.
template <typename T>
long double fusedWithWideExponent(long double a, long double b, long double c) {
  if (!std::isnormal(a) || !std::isnormal(b)) return a * b + c;
  const int aScale = std::ilogb(a);
  const int bScale = std::ilogb(b);
  const long double addend = std::scalbn(c, -aScale - bScale);
  if (std::abs(addend) > 0x1p100L) return c;
  const T result = std::fma(static_cast<T>(std::scalbn(a, -aScale)), static_cast<T>(std::scalbn(b, -bScale)),
                            static_cast<T>(addend));
  return std::scalbn(static_cast<long double>(result), aScale + bScale);
}

// a * b + c for a result that is a denormal T, which has fewer digits and must not be rounded twice.
template <typename T>
long double fusedToDenormal(long double a, long double b, long double c) {
  const long double sum = std::fma(a, b, c);
  const long double lost = std::fma(a, b, c - sum);
  const bool isTie = 2 * std::abs(sum - static_cast<T>(sum)) == std::numeric_limits<T>::denorm_min();
  return isTie && lost != 0 ? std::nextafter(sum, lost > 0 ? 1.0L : -1.0L) : sum;
}

long double firstGuess(long double exact) {
  const int scale = std::ilogb(exact);
  return std::scalbn(static_cast<long double>(static_cast<float>(std::scalbn(exact, -scale))), scale);
}

}  // namespace

float approximate(Opcode opcode, float a, float b) {
  const double x = a;
  switch (opcode) {
    case Opcode::Inv: return withinOneUlp(1 / x);
    case Opcode::Log: return withinOneUlp(std::log2(x));
    case Opcode::Exp: return withinOneUlp(std::exp2(x));
    case Opcode::Sqrt: return withinOneUlp(std::sqrt(x));
    case Opcode::Rsqrt: return withinOneUlp(1 / std::sqrt(x));
    case Opcode::Sin: return coarse(std::sin(x));
    case Opcode::Cos: return coarse(std::cos(x));
    case Opcode::Divide: return a * withinOneUlp(1.0 / b);
    case Opcode::Pow: return withinOneUlp(std::pow(std::abs(x), double{b}));
    default: throw Fault("it takes no floats");
  }
}

template <typename T>
void refine(HardwareThread& thread, const MachineInstruction& instruction, uint32_t mask) {
  std::array<Lanes<T>, 3> sources;
  for (unsigned i = 0; i < instruction.sourceCount; ++i)
    readSource(thread, instruction, instruction.sources[i], sources[i]);
  Lanes<T> results;
  uint32_t finished = 0;
  for (unsigned lane = 0; lane < instruction.lanes; ++lane) {
    auto source = [&](unsigned i) -> long double {
      const Operand& operand = instruction.sources[i];
      if (operand.extended < 0) return sources[i][lane];
      const long double value = thread.extended[operand.extended % 8][lane];
      return operand.negated ? -value : value;
    };
    long double result;
    if (instruction.opcode == Opcode::Madm) {
      result = fusedWithWideExponent<T>(source(1), source(2), source(0));
      if (instruction.destination.extended < 0 && std::abs(result) < std::numeric_limits<T>::min())
        result = fusedToDenormal<T>(source(1), source(2), source(0));
    } else {
      const bool divides = instruction.opcode == Opcode::Invm;
      const T answer = divides ? sources[0][lane] / sources[1][lane] : std::sqrt(sources[0][lane]);
      const bool isSpecial = !std::isfinite(answer) || answer == 0;
      finished |= uint32_t{isSpecial} << lane;
      result = isSpecial ? answer : firstGuess(1 / (divides ? source(1) : std::sqrt(source(0))));
    }
    if (instruction.destination.extended >= 0 && (mask >> lane & 1) != 0)
      thread.extended[instruction.destination.extended % 8][lane] = result;
    results[lane] = static_cast<T>(result);
  }
  writeDestination(thread, instruction, instruction.destination, results, mask);
  if (instruction.condition == Condition::EarlyOut) writeFlags(thread, instruction, finished, mask);
}

template void refine<float>(HardwareThread&, const MachineInstruction&, uint32_t);
template void refine<double>(HardwareThread&, const MachineInstruction&, uint32_t);

}  // namespace cl2cm::sim
