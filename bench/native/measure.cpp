// The entry point through which kernel_worker.py times native code.
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <string_view>
#include <thread>
#include <type_traits>
#include <vector>

#include "bench/native/hand_vectorised.h"

extern "C" void denoiseSerially(const uint8_t* frame, uint16_t* history, uint8_t* dst, const int16_t* spatial,
                                const int16_t* temporal, int width, int height);

namespace cl2cm::bench {
namespace {

// A kernel argument that becomes whatever the parameter is.
struct Argument {
  void* address;
  operator int() const { return *static_cast<int*>(address); }
  template <typename T>
  operator T*() const {
    return static_cast<T*>(address);
  }
};

void run(std::string_view name, const Argument* a, Share share) {
  if (name == "box_bytes") boxBytes(share, a[0], a[1], a[2], a[3]);
  if (name == "sobel") sobel(share, a[0], a[1], a[2], a[3]);
  if (name == "convolve_floats") convolveFloats(share, a[0], a[1], a[2], a[3], a[4]);
  if (name == "transpose_bytes") transposeBytes(share, a[0], a[1], a[2], a[3]);
  if (name == "gemm_naive") gemm(share, a[0], a[1], a[2], a[3]);
  if (name == "denoiser") denoiseSerially(a[0], a[6], a[7], a[8], a[9], a[10], a[11]);
}

int usableCores() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

}  // namespace

// Runs the case at least once and for about so many seconds, and gives the shortest time. The threads spin between
// runs, so no wake-up is counted.
extern "C" [[gnu::visibility("default")]] double measure(const char* name, const Argument* arguments, double seconds) {
  const int threads = std::string_view(name) == "denoiser" ? 1 : usableCores();
  std::atomic<int> started = 0;
  std::atomic<int> finished = 0;
  std::vector<std::jthread> team;
  for (int index = 1; index < threads; ++index) {
    team.emplace_back([&, index](const std::stop_token& stop) {
      for (int done = 0; !stop.stop_requested();) {
        if (started == done) continue;
        run(name, arguments, {index, threads});
        ++done;
        ++finished;
      }
    });
  }
  double best = 1e9;
  do {
    const auto start = std::chrono::steady_clock::now();
    const int round = ++started;
    run(name, arguments, {0, threads});
    while (finished < round * (threads - 1)) std::this_thread::yield();
    const double took = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    best = std::min(best, took);
    seconds -= took;
  } while (seconds > 0);
  return best;
}

}  // namespace cl2cm::bench
