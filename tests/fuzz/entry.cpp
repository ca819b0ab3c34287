#include <cstdint>

#include "tests/fuzz/target.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

extern "C" [[gnu::visibility("default")]] size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize,
                                                                         unsigned random) {
  static const std::vector<std::string> seeds = cl2cm::fuzz::seeds();
  if (seeds.empty() || random % 256 != 0) return LLVMFuzzerMutate(data, size, maxSize);
  return seeds[random / 256 % seeds.size()].copy(reinterpret_cast<char*>(data), maxSize);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  cl2cm::fuzz::parse({reinterpret_cast<const char*>(data), size});
  return 0;
}
