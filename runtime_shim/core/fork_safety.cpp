#include "runtime_shim/core/fork_safety.h"

#include <pthread.h>

#include <chrono>

namespace cl2cm::runtime {
namespace {

struct alignas(64) PaddedMutex {
  std::mutex mutex;
};

constinit PaddedMutex mutexes[static_cast<size_t>(GlobalLock::Count)];
using Handler = void (*)();
constinit Handler childHandler = nullptr;

std::shared_timed_mutex loading;
constinit thread_local bool holdsLoading = false;

void lockAll() {
  // A load may in turn be waiting for the forking thread, if that runs a library's constructor.
  holdsLoading = loading.try_lock_for(std::chrono::seconds(1));
  for (PaddedMutex& padded : mutexes) padded.mutex.lock();
}

void unlockAll() {
  for (PaddedMutex& padded : mutexes) padded.mutex.unlock();
}

}  // namespace

std::mutex& globalMutex(GlobalLock lock) { return mutexes[static_cast<size_t>(lock)].mutex; }

std::shared_lock<std::shared_timed_mutex> delayForks() { return std::shared_lock(loading); }

void handleForks(void (*inChild)()) {
  childHandler = inChild;
  const auto inParent = [] {
    unlockAll();
    if (holdsLoading) loading.unlock();
  };
  pthread_atfork(lockAll, inParent, [] {
    unlockAll();
    reinitialize(loading);
    childHandler();
  });
}

}  // namespace cl2cm::runtime
