#pragma once

#include <memory>
#include <vector>

#include "runtime_shim/core/memory.h"
#include "runtime_shim/core/program.h"

namespace cl2cm::runtime {

// Each value argument starts on one of these.
struct alignas(16) ValueChunk {
  std::byte bytes[16];
};

class Kernel : public Object<Kernel, cl_kernel, ObjectKind::Kernel, CL_INVALID_KERNEL> {
 public:
  struct Argument {
    bool isSet = false;
    // Not retained, as the specification asks, so the launch checks that the handle is still the same object.
    cl_mem memory = nullptr;
    uint64_t memorySerial = 0;
    const void* pointer = nullptr;  // into shared memory, in place of an object
    size_t localBytes = 0;
    size_t firstChunk = 0;
    uint32_t sampler = 0;
  };

  Kernel(Program& program, std::shared_ptr<Executable> executable, size_t index);
  ~Kernel();
  Ref<Kernel> clone() const;
  // The same with its arguments in the build for that device. Null if it belongs to that build itself.
  Ref<Kernel> counterpartOn(const ComputeDevice& device) const;

  void setArgument(cl_uint index, size_t size, const void* value);
  void setPointer(cl_uint index, const void* pointer);
  const std::vector<Argument>& arguments() const { return arguments_; }
  const std::vector<ValueChunk>& values() const { return values_; }
  uint64_t localMemoryBytes() const;

  const Ref<Program> program;
  const std::shared_ptr<Executable> executable;
  const size_t index;
  const KernelSignature& signature;

 private:
  void setMemory(Argument& argument, const ArgInfo& info, size_t size, const void* value);

  std::vector<Argument> arguments_;
  std::vector<ValueChunk> values_;
};

}  // namespace cl2cm::runtime
