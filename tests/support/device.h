// A small OpenCL host for tests. Every failure throws std::runtime_error, which GoogleTest reports.
//
//   Device device(Driver::Cl2cm);
//   Memory out = device.buffer(std::vector<int>(64));
//   device.run(device.build(source), "scale", {64}, {}, {out, 3});
//   EXPECT_EQ(device.read<int>(out), expected);
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "tests/support/drivers.h"

namespace cl2cm::test {

using Bytes = std::vector<uint8_t>;
using Range = std::vector<size_t>;
using Memory = std::shared_ptr<_cl_mem>;
using Program = std::shared_ptr<_cl_program>;
using Sampler = std::shared_ptr<_cl_sampler>;

void check(cl_int status, const char* call);

struct LocalMemory {
  size_t bytes;
};

struct Argument {
  Argument(const Memory& memory) : Argument(memory.get()) {}
  Argument(const Sampler& sampler) : Argument(sampler.get()) {}
  Argument(LocalMemory local) : size(local.bytes) {}
  Argument(Bytes value) : size(value.size()), bytes(std::move(value)) {}
  template <typename T>
    requires std::is_trivially_copyable_v<T>
  Argument(const T& value) : size(sizeof(T)), bytes(size) {
    std::memcpy(bytes.data(), &value, size);
  }

  size_t size;
  Bytes bytes;  // empty for local memory
};

class Device {
 public:
  explicit Device(Driver driver);

  cl_device_id id() const { return id_; }
  cl_context context() const { return context_.get(); }
  cl_command_queue queue() const { return queue_.get(); }
  bool hasExtension(const std::string& name) const;

  // The exception holds the build log.
  Program build(const std::string& source, const std::string& options = "") const;

  Memory buffer(void* data, size_t bytes, cl_mem_flags flags = CL_MEM_COPY_HOST_PTR) const;
  template <typename T>
  Memory buffer(std::vector<T> values) const {
    return buffer(values.data(), values.size() * sizeof(T));
  }
  // A 2-D image, or a 3-D one if `size` has three entries, from tightly packed pixels.
  Memory image(cl_image_format format, const Range& size, const void* pixels) const;
  Sampler sampler(bool normalized, cl_addressing_mode addressing, cl_filter_mode filter) const;

  // Launches and waits. `local` and `offset` may be empty.
  void run(const Program& program, const std::string& kernel, const Range& global, const Range& local,
           const std::vector<Argument>& arguments, const Range& offset = {}) const;

  // A whole buffer, or an image's pixels tightly packed.
  Bytes readBytes(const Memory& memory) const;
  template <typename T>
  std::vector<T> read(const Memory& memory) const {
    const Bytes bytes = readBytes(memory);
    std::vector<T> values(bytes.size() / sizeof(T));
    std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
    return values;
  }

 private:
  cl_device_id id_ = nullptr;
  std::shared_ptr<_cl_context> context_;
  std::shared_ptr<_cl_command_queue> queue_;
};

}  // namespace cl2cm::test
