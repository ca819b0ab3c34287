#include "runtime_shim/core/fork_safety.h"

#include <pthread.h>

namespace cl2cm::runtime {
namespace {

struct alignas(64) PaddedMutex {
  std::mutex mutex;
};

constinit PaddedMutex mutexes[static_cast<size_t>(GlobalLock::Count)];
constinit void (*childHandler)() = nullptr;

void lockAll() {
  for (PaddedMutex& padded : mutexes) padded.mutex.lock();
}

void unlockAll() {
  for (PaddedMutex& padded : mutexes) padded.mutex.unlock();
}

}  // namespace

std::mutex& globalMutex(GlobalLock lock) { return mutexes[static_cast<size_t>(lock)].mutex; }

void handleForks(void (*inChild)()) {
  childHandler = inChild;
  pthread_atfork(lockAll, unlockAll, [] {
    unlockAll();
    childHandler();
  });
}

}  // namespace cl2cm::runtime
