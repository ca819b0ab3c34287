// What all entry points share. Their bodies report errors by throwing, mostly through require().
#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <type_traits>

#include "runtime_shim/core/failure.h"
#include "runtime_shim/core/platform.h"

namespace cl2cm::runtime {

cl_int runEntryPoint(const char* name, void (*invoke)(const void*), const void* body);

template <typename Body>
cl_int call(const Body& body, const char* name = __builtin_FUNCTION()) {
  return runEntryPoint(name, [](const void* closure) { (*static_cast<const Body*>(closure))(); }, &body);
}

// For entry points that return a handle or a pointer.
template <typename Body>
auto create(cl_int* errorOut, const Body& body, const char* name = __builtin_FUNCTION()) {
  decltype(body()) result = nullptr;
  const cl_int code = call([&] { result = body(); }, name);
  if (errorOut) *errorOut = code;
  return result;
}

// Throws if there is none of this type.
std::vector<ComputeDevice*> findDevices(cl_device_type type);

// The answer to a clGet*Info query.
struct Info {
  size_t capacity;
  void* destination;
  size_t* sizeOut;

  template <typename T>
  void value(const std::type_identity_t<T>& answer) const {
    bytes(&answer, sizeof(T));
  }
  template <typename Range>
  void array(const Range& answer) const {
    bytes(std::data(answer), std::size(answer) * sizeof(*std::data(answer)));
  }
  void text(const std::string& answer) const { bytes(answer.c_str(), answer.size() + 1); }
  void empty() const { bytes(nullptr, 0); }
  void bytes(const void* answer, size_t size) const;
};

// Fills the array and the count of a call such as clGetDeviceIDs.
template <typename T>
void returnList(std::span<const T> items, cl_uint capacity, T* destination, cl_uint* countOut) {
  if (destination) std::copy_n(items.begin(), std::min<size_t>(capacity, items.size()), destination);
  if (countOut) *countOut = static_cast<cl_uint>(items.size());
}

// Copies a list of names and values with its terminator, and calls visit(name, value) on each pair.
template <typename T, typename Visit>
std::vector<T> parseProperties(const T* properties, cl_int duplicateCode, const Visit& visit) {
  if (!properties) return {};
  const T* pair = properties;
  for (; pair[0] != 0; pair += 2) {
    for (const T* earlier = properties; earlier < pair; earlier += 2) require(earlier[0] != pair[0], duplicateCode);
    visit(pair[0], pair[1]);
  }
  return {properties, pair + 1};
}

}  // namespace cl2cm::runtime
