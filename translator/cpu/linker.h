#pragma once

#include <span>
#include <string>

namespace cl2cm::cpu {

// The bytes of a shared object made of the given relocatable objects, which may not refer to anything outside but
// the C library. `options` go to LLD as they are. Throws std::runtime_error with the linker's messages.
std::string linkSharedObject(std::span<const std::string> objects, std::span<const std::string> options = {});

}  // namespace cl2cm::cpu
