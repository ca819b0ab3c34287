#include "emulators/simulator/container_kernel.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace cl2cm::sim {
namespace {

constexpr uint32_t kSpillBytes = 128 << 10;
constexpr uint32_t kRegisterBytes = 32;

const std::string& machineCodeFor(const GpuModel& machine, const CisaKernel& kernel) {
  const uint32_t platform = machine.family == Family::Gen9 ? 5 : machine.family == Family::Gen11 ? 10 : 12;
  const auto found = kernel.machineCode.find(platform);
  if (machine.family > Family::XeLp || found == kernel.machineCode.end())
    throw Fault("kernel " + kernel.name + " has no machine code for " + std::string(machine.name));
  return found->second;
}

}  // namespace

ContainerKernel::ContainerKernel(const GpuModel& machine, CisaKernel kernel, bool hasSpillSpace)
    : kernel_(std::move(kernel)),
      code_(machine, kernel_.name, "cm", machineCodeFor(machine, kernel_)),
      hasSpillSpace_(hasSpillSpace) {}

// The driver loads the inputs from r1 on, wherever the first one claims to be. A thread's id is three dwords in the
// register after them.
ExecutedCost ContainerKernel::run(std::span<const cm_detail::Argument> arguments,
                                  std::vector<SurfaceState> bindingTable, std::vector<uint32_t> samplers,
                                  const std::array<uint32_t, 3>& threads, const std::array<uint32_t, 3>& groups) const {
  std::vector<std::pair<CisaInput, const void*>> values;
  for (size_t i = 0; i < kernel_.inputs.size(); ++i) values.emplace_back(kernel_.inputs[i], &arguments[i]);
  bool takesId = false;
  for (CisaInput input : kernel_.implicitInputs) {
    input.size = sizeof threads;
    if (input.kind == CisaInput::LocalSize) values.emplace_back(input, &threads);
    if (input.kind == CisaInput::GroupCount) values.emplace_back(input, &groups);
    takesId |= input.kind == CisaInput::LocalId;
  }
  uint32_t first = UINT32_MAX;
  for (const auto& [input, value] : values) first = std::min(first, input.offset);
  std::string shared;
  for (const auto& [input, value] : values) {
    const uint32_t end = input.offset - first + input.size;
    shared.resize(std::max<size_t>(shared.size(), (end + kRegisterBytes - 1) / kRegisterBytes * kRegisterBytes));
    shared.replace(input.offset - first, input.size, static_cast<const char*>(value), input.size);
  }

  Dispatch dispatch{.code = &code_,
                    .groups = groups,
                    .hasBarrier = kernel_.hasBarrier,
                    .slmBytes = kernel_.slmBytes == 0 ? 0 : std::bit_ceil(kernel_.slmBytes),
                    .scratchBytes = hasSpillSpace_ ? kSpillBytes : 0,
                    .bindingTable = std::move(bindingTable),
                    .samplers = std::move(samplers)};
  for (uint32_t i = 0; i < threads[0] * threads[1] * threads[2]; ++i) {
    const uint32_t id[8] = {i % threads[0], i / threads[0] % threads[1], i / threads[0] / threads[1]};
    dispatch.payloads.push_back(shared + std::string(reinterpret_cast<const char*>(id), takesId ? sizeof id : 0));
  }
  return execute(dispatch);
}

}  // namespace cl2cm::sim
