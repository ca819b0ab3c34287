// Runs the threads of a CM kernel on the host's cores.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/cm_header/cm/cm_device_abi.h"

namespace cl2cm::cmrt {

// An entry of a kernel's binding table.
struct Binding {
  enum class Kind : uint8_t { Null, Buffer, Surface2D, Sampled };
  Kind kind = Kind::Null;
  std::byte* data = nullptr;
  size_t size = 0;
  int width = 0;  // in bytes
  int height = 0;
  int pitch = 0;
  int pixelBytes = 1;
};

struct ThreadSpace {
  const cm_detail::KernelEntry* entry = nullptr;
  std::vector<cm_detail::Argument> arguments;  // a surface is its place in `bindings`
  std::vector<Binding> bindings;
  std::vector<uint32_t> samplers;  // SamplerBits; a sampler argument is its place here
  std::array<uint32_t, 3> threads{1, 1, 1};
  std::array<uint32_t, 3> groups{1, 1, 1};
};

// Says what went wrong if a thread broke a rule of CM or of the hardware.
std::optional<std::string> execute(const ThreadSpace& dispatch);

}  // namespace cl2cm::cmrt
