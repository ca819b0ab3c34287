#include "runtime_shim/core/executable.h"

#include <algorithm>

#include "common/contract/variables_setup.h"
#include "runtime_shim/core/platform.h"

namespace cl2cm::runtime {
namespace {

constexpr size_t kMaxLoadedVariants = 64;
// A host that waits for a kernel or two gets them tuned, as it may be about to time them. One that asks for more before
// those are made is held up by compiling, and starts on quick code for the rest of its program.
constexpr size_t kBacklogForQuickCode = 2;

Ref<Memory> makeVariables(Context& context, const ProgramVariables& variables) {
  if (variables.size == 0) return {};
  // They may hold pointers to each other, so they need the same address everywhere.
  Ref<Memory> memory = makeRef<Memory>(
      context, std::make_shared<Backing>(context.device, variables.size, Sharing::DeviceOnly, kBufferAlignment));
  std::fill_n(memory->data(), variables.size, std::byte{});
  setUpVariables(variables, memory->data());
  return memory;
}

}  // namespace

Executable::Executable(Context& context, std::shared_ptr<const BuiltProgram> built)
    : program(std::move(built)),
      variables(makeVariables(context, program->result.variables)),
      kernels_(program->result.kernels.size()) {}

template <typename Test>
bool Executable::KernelVariants::moveToBack(const ComputeDevice& device, const Test& test) {
  for (auto variant = loaded.rbegin(); variant != loaded.rend(); ++variant) {
    if (&(*variant)->device() != &device || (*variant)->hasFailed() || !test((*variant)->specialization())) continue;
    std::rotate(variant.base() - 1, variant.base(), loaded.end());
    return true;
  }
  return false;
}

std::shared_ptr<ManagedVariant> Executable::variantFor(ComputeDevice& device, size_t kernel, const Launch& launch,
                                                       bool isTimed) {
  KernelVariants& variants = kernels_[kernel];
  Specialization wanted = specialize(launch, device.info().localMemoryBytes);
  const auto isExact = [&](const Specialization& have) { return have == wanted; };
  {
    const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
    const auto search = [&](const auto& test) { return variants.moveToBack(device, test); };
    if (search(isExact) || variants.budget.makeDo(launch, wanted, search)) return variants.loaded.back();
  }

  auto variant = std::make_shared<ManagedVariant>(device, program, *launch.signature, wanted);
  std::shared_ptr<ManagedVariant> evicted;
  {
    const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
    // Another thread may have asked for the same meanwhile.
    if (variants.moveToBack(device, isExact)) return variants.loaded.back();
    if (variants.loaded.size() == kMaxLoadedVariants) {
      evicted = std::move(variants.loaded.front());
      variants.loaded.erase(variants.loaded.begin());
    }
    variants.loaded.push_back(variant);
    variants.budget.spend(wanted);
  }
  if (device.background().backlog() >= kBacklogForQuickCode) isCompileBound_ = true;
  variant->request(isCompileBound_ ? Effort::QuickIfLarge : Effort::Tuned, isTimed);
  return variant;
}

}  // namespace cl2cm::runtime
