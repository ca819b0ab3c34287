// CBOR and JSON for KernelSignature, Specialization, SourceUnit, VariantTarget and the requests, results and replies of
// compiler_protocol.h. Fields go by name, and a missing one keeps its default, so stored data survives new fields.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace cl2cm {

struct DecodeError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// CBOR, which keeps every byte of a string.
template <typename T>
std::string encode(const T& value);
template <typename T>
T decode(std::string_view bytes);

// One line of JSON. Bytes that are not UTF-8 are replaced.
template <typename T>
std::string toJson(const T& value);
template <typename T>
T fromJson(std::string_view text);

}  // namespace cl2cm
