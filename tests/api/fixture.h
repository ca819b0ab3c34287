#pragma once

#include <gtest/gtest.h>

#include <numeric>
#include <string>
#include <vector>

#include "tests/support/device.h"

#define ASSERT_CL(call) ASSERT_EQ(call, CL_SUCCESS)
#define EXTENSION(name) findExtension<decltype(name)>(#name)

namespace cl2cm::test {

using Kernel = std::shared_ptr<_cl_kernel>;
using Queue = std::shared_ptr<_cl_command_queue>;
using Event = std::shared_ptr<_cl_event>;
using Ints = std::vector<cl_int>;

inline constexpr const char* kAddSource = "kernel void add(global int* a, int n) { a[get_global_id(0)] += n; }";

// Calls a clGet*Info function, whose last three arguments are left out.
template <typename T, typename Function, typename... Arguments>
T query(Function function, Arguments... arguments) {
  T value{};
  size_t size = 0;
  check(function(arguments..., sizeof value, &value, &size), "query");
  EXPECT_EQ(size, sizeof value);
  return value;
}

template <typename Function, typename... Arguments>
std::string queryText(Function function, Arguments... arguments) {
  size_t size = 0;
  check(function(arguments..., 0, nullptr, &size), "query");
  std::string text(size, '?');
  check(function(arguments..., size, text.data(), nullptr), "query");
  return text.substr(0, size - 1);
}

template <typename Function>
Function* findExtension(const char* name) {
  void* address = clGetExtensionFunctionAddressForPlatform(findPlatform(Driver::Cl2cm), name);
  check(address ? CL_SUCCESS : CL_INVALID_VALUE, name);
  return reinterpret_cast<Function*>(address);
}

// The error code of a clCreate* function, whose last argument is left out.
template <typename Function, typename... Arguments>
cl_int creationError(Function function, Arguments... arguments) {
  cl_int error = CL_SUCCESS;
  EXPECT_EQ(function(arguments..., &error), nullptr);
  return error;
}

inline Ints iota(size_t count, int first = 0) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

class Api : public testing::Test {
 protected:
  Queue makeQueue(cl_command_queue_properties flags) const {
    return {clCreateCommandQueue(context, device.id(), flags, nullptr), clReleaseCommandQueue};
  }
  Event makeUserEvent() const { return {clCreateUserEvent(context, nullptr), clReleaseEvent}; }
  Program makeProgram(const std::string& source) const {
    const char* text = source.c_str();
    return {clCreateProgramWithSource(context, 1, &text, nullptr, nullptr), clReleaseProgram};
  }
  static Kernel makeKernel(const Program& program, const char* name, const std::vector<Argument>& arguments = {}) {
    cl_int error = CL_SUCCESS;
    Kernel kernel(clCreateKernel(program.get(), name, &error), clReleaseKernel);
    check(error, "clCreateKernel");
    for (cl_uint i = 0; i < arguments.size(); ++i) {
      const Argument& argument = arguments[i];
      check(clSetKernelArg(kernel.get(), i, argument.size, argument.bytes.empty() ? nullptr : argument.bytes.data()),
            "clSetKernelArg");
    }
    return kernel;
  }
  static Memory subBuffer(const Memory& parent, size_t origin, size_t size) {
    const cl_buffer_region region{origin, size};
    return {clCreateSubBuffer(parent.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr), clReleaseMemObject};
  }
  cl_int launch(const Kernel& kernel, size_t global, const size_t* local = nullptr) const {
    return clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &global, local, 0, nullptr, nullptr);
  }

  Device device{Driver::Cl2cm};
  cl_context context = device.context();
  cl_command_queue queue = device.queue();
};

}  // namespace cl2cm::test
