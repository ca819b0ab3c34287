// Stands in for a libigfxcmrt that is half installed.
#include <unistd.h>

#include <csignal>
#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int CreateCmDevice() {
  while (std::getenv("DRIVER_HANGS") != nullptr) pause();
  return std::raise(SIGSEGV);
}
