#include "common/system/leftovers.h"

#include <mutex>

namespace cl2cm::support {
namespace {

constinit std::mutex mutex;

std::list<std::function<void()>>& entries() {
  static auto* const list = new std::list<std::function<void()>>;
  return *list;
}

}  // namespace

Leftover::Leftover(std::function<void()> discard) {
  const std::lock_guard lock(mutex);
  entry_ = entries().insert(entries().begin(), std::move(discard));
}

Leftover::~Leftover() {
  const std::lock_guard lock(mutex);
  entries().erase(entry_);
}

void discardLeftovers() {
  mutex.lock();
  for (const auto& discard : entries()) discard();
}

}  // namespace cl2cm::support
