#include "tests/cpu/simd_program.h"

#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <stdexcept>

#include "common/system/files.h"
#include "translator/cpu/cpu_passes/cpu_passes.h"
#include "translator/cpu/linker.h"
#include "translator/ir/text.h"

namespace cl2cm::test {

using ir::Op;
using ir::Scalar;
using ir::Value;

bool runsHere(const std::string& level) {
  const cpu::Machine wanted = cpu::findMachine(level).value();
  const cpu::Machine host = cpu::findMachine("host").value();
  return wanted.cpu == host.cpu || (wanted.triple == host.triple && wanted.registerBytes() <= host.registerBytes() &&
                                    (wanted.isa != cpu::Isa::Sse4 || host.isa != cpu::Isa::Sse2));
}

SimdProgram::SimdProgram(unsigned argumentCount, unsigned gangs) : Builder(module.addFunction("test")) {
  module.kernels.push_back({.name = "test", .args = {argumentCount, {.kind = ArgKind::GlobalBuffer}}});
  for (uint32_t i = 0; i < argumentCount; ++i) specialization.args.push_back({.aliasClass = i});
  plan.gangCounts[0] = gangs;
  plan.grouped = gangs > 1;
  function().stage = ir::Stage::Simd;
}

Value* SimdProgram::buffer(unsigned index, ir::Space space) {
  return emit(Op::Buffer, pointerTo(space), {}, ir::BufferAttrs{index});
}

Value* SimdProgram::read(ir::Type type, int argument, Value* offset, Value* mask) {
  Value* pitch = word(int64_t{type.cols} * bytesOf(type.scalar));
  return emit(Op::LoadBlock, type, {buffer(argument), offset, mask != nullptr ? mask : boolean(true), pitch});
}

void SimdProgram::write(Value* value, int argument, Value* offset, Value* mask) {
  Value* pitch = word(int64_t{value->type.cols} * bytesOf(value->type.scalar));
  append(Op::StoreBlock, {buffer(argument), offset, mask != nullptr ? mask : boolean(true), value, pitch});
}

Value* SimdProgram::readMask(ir::Type shape, int argument) {
  return binary(Op::Ne, read(shape.with(Scalar::I8), argument, word(0)), int64_t{0});
}

std::string SimdProgram::generate(const std::string& level, cpu::Output output) {
  if (block().instructions.empty() || block().yield().op != Op::Yield) yield({});
  const cpu::Machine machine = cpu::findMachine(level).value();
  passes::SimdKernel kernel{.module = ir::parse(ir::print(module)),
                            .specialization = specialization,
                            .options = {.device = cpu::deviceOf(machine), .validates = true},
                            .plan = plan};
  cpu::lowerForCpu(kernel);
  return cpu::CodeGenerator(machine).generate(kernel, output);
}

void* SimdProgram::library(const std::string& level) {
  if (const auto known = libraries_.find(level); known != libraries_.end()) return known->second.get();
  const std::string image = cpu::linkSharedObject(std::array{generate(level, cpu::Output::Object)});
  if (!runsHere(level)) return (libraries_[level] = nullptr).get();
  const support::TempDirectory directory;
  support::writeFileAtomically(directory.file("kernel.so"), image);
  void* handle = dlopen(directory.file("kernel.so").c_str(), RTLD_NOW);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  return (libraries_[level] = std::shared_ptr<void>(handle, dlclose)).get();
}

bool SimdProgram::run(const std::string& level, const std::vector<void*>& arguments) {
  void* handle = library(level);
  if (handle == nullptr) return false;
  const auto* kernel = static_cast<const CpuKernel*>(dlsym(handle, kCpuKernelSymbol));
  const std::shared_ptr<void> scratch(std::aligned_alloc(kCpuScratchAlignment, kernel->scratchBytes), std::free);
  const CpuLaunch launch{arguments.data(), {1, 1, 1}, {}, {1, 1, 1}, 1};
  kernel->run(&launch, 0, 1, scratch.get());
  return true;
}

}  // namespace cl2cm::test
