#include "runtime_shim/core/kernel.h"

#include <algorithm>
#include <cstring>

#include "runtime_shim/core/sampler.h"

namespace cl2cm::runtime {
namespace {

template <typename Handle>
Handle readHandle(const void* value) {
  Handle handle = nullptr;
  if (value) std::memcpy(&handle, value, sizeof handle);
  return handle;
}

}  // namespace

Kernel::Kernel(Program& program, std::shared_ptr<Executable> built, size_t index)
    : program(&program),
      executable(std::move(built)),
      index(index),
      signature(executable->program->result.kernels[index]),
      arguments_(signature.hostArgCount()) {
  size_t chunks = 0;
  for (size_t i = 0; i < arguments_.size(); ++i) {
    if (signature.args[i].kind != ArgKind::Value) continue;
    arguments_[i].firstChunk = chunks;
    chunks += signature.args[i].size / sizeof(ValueChunk) + 1;
  }
  values_.resize(chunks);
  ++program.kernelCount;
}

Kernel::~Kernel() { --program->kernelCount; }

Ref<Kernel> Kernel::clone() const {
  Ref<Kernel> copy = makeRef<Kernel>(*program, executable, index);
  copy->arguments_ = arguments_;
  copy->values_ = values_;
  return copy;
}

Ref<Kernel> Kernel::counterpartOn(const ComputeDevice& device) const {
  if (program->context->devices.size() == 1 && !device.parent) return nullptr;
  const std::shared_ptr<Executable> built = program->stateFor(device)->executable;
  if (built == executable) return nullptr;
  require(built != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
  const std::vector<KernelSignature>& kernels = built->program->result.kernels;
  const auto found = std::ranges::find(kernels, signature.name, &KernelSignature::name);
  const auto isAlike = [](const ArgInfo& a, const ArgInfo& b) {
    return a.kind == b.kind && (a.kind != ArgKind::Value || a.size == b.size);
  };
  require(
      found != kernels.end() && std::ranges::equal(std::span(found->args).first(found->hostArgCount()),
                                                   std::span(signature.args).first(signature.hostArgCount()), isAlike),
      CL_INVALID_KERNEL_DEFINITION);
  Ref<Kernel> other = makeRef<Kernel>(*program, built, found - kernels.begin());
  std::copy_n(arguments_.begin(), signature.hostArgCount(), other->arguments_.begin());
  other->values_ = values_;
  return other;
}

void Kernel::setArgument(cl_uint position, size_t size, const void* value) {
  require(position < arguments_.size(), CL_INVALID_ARG_INDEX);
  const ArgInfo& info = signature.args[position];
  Argument& argument = arguments_[position];
  switch (info.kind) {
    case ArgKind::Value:
      require(value, CL_INVALID_ARG_VALUE);
      require(size == info.size, CL_INVALID_ARG_SIZE);
      std::memcpy(&values_[argument.firstChunk], value, size);
      break;
    case ArgKind::LocalBuffer:
      require(!value, CL_INVALID_ARG_VALUE);
      require(size > 0, CL_INVALID_ARG_SIZE);
      argument.localBytes = std::min<size_t>(size, UINT32_MAX);
      break;
    case ArgKind::Sampler:
      require(value, CL_INVALID_SAMPLER);
      require(size == sizeof(cl_sampler), CL_INVALID_ARG_SIZE);
      argument.sampler = Sampler::from(readHandle<cl_sampler>(value)).bits();
      break;
    default: setMemory(argument, info, size, value);
  }
  argument.isSet = true;
}

void Kernel::setMemory(Argument& argument, const ArgInfo& info, size_t size, const void* value) {
  const bool wantsImage = info.kind == ArgKind::Image;
  require(value || !wantsImage, CL_INVALID_ARG_VALUE);
  require(size == sizeof(cl_mem), CL_INVALID_ARG_SIZE);
  const auto handle = readHandle<cl_mem>(value);
  if (handle || wantsImage) {
    const Memory& memory = Memory::from(handle);
    require(memory.isImage() == wantsImage && memory.context.get() == program->context.get(), CL_INVALID_MEM_OBJECT);
    if (wantsImage) {
      require(memory.image.type == info.imageType, CL_INVALID_ARG_VALUE);
      require(info.access == ImageAccess::WriteOnly || !(memory.flags & CL_MEM_WRITE_ONLY), CL_INVALID_ARG_VALUE);
      require(info.access == ImageAccess::ReadOnly || !(memory.flags & CL_MEM_READ_ONLY), CL_INVALID_ARG_VALUE);
    }
    argument.memorySerial = memory.serial;
  }
  argument.memory = handle;
  argument.pointer = nullptr;
}

void Kernel::setPointer(cl_uint position, const void* pointer) {
  require(position < arguments_.size(), CL_INVALID_ARG_INDEX);
  const ArgKind kind = signature.args[position].kind;
  require(kind == ArgKind::GlobalBuffer || kind == ArgKind::ConstantBuffer, CL_INVALID_ARG_VALUE);
  arguments_[position] = {.isSet = true, .pointer = pointer};
}

uint64_t Kernel::localMemoryBytes() const {
  uint64_t bytes = signature.localBytes;
  for (const Argument& argument : arguments_) bytes += argument.localBytes;
  return bytes;
}

}  // namespace cl2cm::runtime
