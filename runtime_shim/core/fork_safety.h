// Keeps the runtime usable in the child of a fork, where only the forking thread lives on.
#pragma once

#include <cstdint>
#include <mutex>
#include <new>
#include <shared_mutex>

namespace cl2cm::runtime {

// Locks that are held only briefly, in the order in which they may nest. A fork takes them all.
enum class GlobalLock : uint8_t {
  FirstUse,
  Scheduler,
  Background,
  Compilers,
  ObjectState,
  HostMemory,
  ObjectSlots,
  Count
};
std::mutex& globalMutex(GlobalLock lock);

// Held around dlopen and dlclose. A fork waits for them, as its child would inherit the loader's state half changed.
std::shared_lock<std::shared_timed_mutex> delayForks();

// Installs the fork handlers. `inChild` runs with the locks released again.
void handleForks(void (*inChild)());

// For a lock or condition that a vanished thread may have held.
template <typename T>
void reinitialize(T& object) {
  new (&object) T();
}

}  // namespace cl2cm::runtime
