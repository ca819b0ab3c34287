#include "translator/driver/cpu_variant.h"

#include <cmath>
#include <cstdio>
#include <ctime>

#include "translator/cpu/cpu_passes/cpu_passes.h"
#include "translator/cpu/linker.h"
#include "translator/driver/program.h"
#include "translator/ir/text.h"

namespace cl2cm::driver {

cpu::CodeGenerator& CpuCompiler::generatorFor(const std::string& level) {
  if (const auto known = generators_.find(level); known != generators_.end()) return known->second;
  const std::optional<cpu::Machine> machine = cpu::findMachine(level);
  if (!machine) {
    throw InputError("error: unknown CPU level '" + level +
                     "'; the levels are host, sse2, sse4, avx2, avx512 and neon");
  }
  return generators_.try_emplace(level, *machine).first->second;
}

passes::SimdKernel CpuCompiler::lowerFor(const ir::Module& program, const VariantRequest& request,
                                         const passes::PassObserver& observer) {
  passes::PassOptions options = passOptions(cpu::deviceOf(generatorFor(request.target.name).machine()), request.target);
  options.observer = observer;
  passes::SimdKernel kernel = lower(program, request.kernel, request.specialization, options);
  cpu::lowerForCpu(kernel);
  return kernel;
}

std::string CpuCompiler::object(const ir::Module& program, const VariantRequest& request, std::string_view symbol) {
  return generatorFor(request.target.name).generate(lowerFor(program, request), cpu::Output::Object, symbol);
}

VariantResult CpuCompiler::sharedObject(const ir::Module& program, const VariantRequest& request) {
  constexpr uint64_t kTunedPerQuickTime = 2;
  // In compile times. A rival of a price that rests on no guess seldom gains much.
  constexpr double kMostPatience = 3;
  const std::clock_t start = std::clock();
  const passes::SimdKernel kernel = lowerFor(program, request);
  const auto [bytes, isQuick] = generatorFor(request.target.name).generate(kernel, request.target.effort);
  const uint64_t nanoseconds = (std::clock() - start + 1) * (1'000'000'000 / CLOCKS_PER_SEC);
  return {.succeeded = true,
          .tuningTime = isQuick ? kTunedPerQuickTime * nanoseconds : 0,
          .rivals = isQuick ? 0 : kernel.plan.rivals,
          .patience =
              static_cast<uint64_t>(static_cast<double>(nanoseconds) *
                                    std::lerp(kMostPatience, 1, kernel.plan.hasFasterRival ? 1 : kernel.plan.guessed)),
          .code = cpu::linkSharedObject(std::array{bytes})};
}

std::string CpuCompiler::phaseTimes(const ir::Module& program, const VariantRequest& request) {
  std::string text;
  const std::clock_t start = std::clock();
  std::clock_t previous = start;
  const auto finished = [&](std::string_view phase) {
    const std::clock_t now = std::clock();
    std::array<char, 32> figure{};
    std::snprintf(figure.data(), figure.size(), "%8.2f ms  ",
                  static_cast<double>(now - previous) * 1e3 / CLOCKS_PER_SEC);
    text.append(figure.data()).append(phase).append("\n");
    previous = now;
  };
  cpu::CodeGenerator& generator = generatorFor(request.target.name);
  finished("set-up");
  const auto kernel = lowerFor(program, request, [&](std::string_view pass, const ir::Function&) { finished(pass); });
  cpu::linkSharedObject(std::array{generator.generate(kernel, cpu::Output::Object, kCpuKernelSymbol, finished)});
  finished("link");
  previous = start;
  finished("in all");
  return text;
}

std::string CpuCompiler::stage(const ir::Module& program, const VariantRequest& request, std::string_view stage) {
  if (stage == "times") return phaseTimes(program, request);
  if (stage == "passes") {
    std::string text;
    try {
      lowerFor(program, request, [&](std::string_view pass, const ir::Function& function) {
        text.append("; after ").append(pass).append("\n").append(ir::print(function));
      });
    } catch (const std::exception& error) {
      text += "; " + describeFailure(error);
    }
    return text;
  }
  const passes::SimdKernel kernel = lowerFor(program, request);
  if (stage == "simd") {
    return "; gangs of " + std::to_string(kernel.plan.gang.rows) + "x" + std::to_string(kernel.plan.gang.cols) + ", " +
           std::to_string(kernel.plan.gangsPerUnit()) + " per unit\n" + ir::print(kernel.module, false);
  }
  return generatorFor(request.target.name)
      .generate(kernel, stage == "ll" ? cpu::Output::LlvmIr : cpu::Output::Assembly);
}

}  // namespace cl2cm::driver
