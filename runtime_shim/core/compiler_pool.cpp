#include "runtime_shim/core/compiler_pool.h"

#include <algorithm>

#include "runtime_shim/core/fork_safety.h"
#include "runtime_shim/core/threads.h"

namespace cl2cm::runtime {
namespace {

// Beyond the cores. This only bounds the memory that a host with very many threads can tie up.
constexpr size_t kSpareCompilers = 8;

size_t cores() {
  static const size_t count = usableCores();
  return count;
}

}  // namespace

CompilerPool::Lease::Lease(CompilerPool& owner) : pool(owner) {
  const size_t limit = cores() + kSpareCompilers;
  std::unique_lock lock(globalMutex(GlobalLock::Compilers));
  pool.freed_.wait(lock, [&] { return pool.busy_.size() < limit; });
  if (pool.idle_.empty()) pool.idle_.emplace_front();
  client = pool.idle_.begin();
  pool.busy_.splice(pool.busy_.end(), pool.idle_, client);
}

CompilerPool::Lease::~Lease() {
  const std::lock_guard lock(globalMutex(GlobalLock::Compilers));
  pool.idle_.splice(pool.idle_.begin(), pool.busy_, client);
  // A process takes 15 ms to start and tens of megabytes to keep.
  pool.idle_.resize(std::min(pool.idle_.size(), pool.busy_.size() + 1));
  pool.freed_.notify_one();
}

void CompilerPool::afterFork() {
  reinitialize(freed_);
  idle_.clear();
  busy_.clear();
}

}  // namespace cl2cm::runtime
