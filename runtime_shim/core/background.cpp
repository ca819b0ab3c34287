#include "runtime_shim/core/background.h"

#include <algorithm>
#include <utility>

#include "runtime_shim/core/fork_safety.h"
#include "runtime_shim/core/threads.h"

namespace cl2cm::runtime {

void Background::add(Job job) {
  {
    const std::lock_guard lock(globalMutex(GlobalLock::Background));
    const auto place = job.isAwaited ? std::ranges::find(waiting_, false, &Job::isAwaited) : waiting_.end();
    waiting_.insert(place, std::move(job));
  }
  startWaitingJobs();
}

size_t Background::backlog() const {
  const std::lock_guard lock(globalMutex(GlobalLock::Background));
  return std::ranges::count(waiting_, true, &Job::isAwaited) + std::ranges::count(running_, true, &Job::isAwaited);
}

bool Background::mayStart(const Job& job) const {
  if (!job.isAwaited) return running_.empty() || running_.size() + 1 < cores_;
  const auto isOwn = [&](const Job& other) { return other.isAwaited && pthread_equal(other.origin, job.origin); };
  return running_.size() < cores_ || std::ranges::none_of(running_, isOwn);
}

void Background::startWaitingJobs() {
  for (;;) {
    std::unique_lock lock(globalMutex(GlobalLock::Background));
    const auto job = std::ranges::find_if(waiting_, [&](const Job& candidate) { return mayStart(candidate); });
    if (job == waiting_.end()) return;
    running_.splice(running_.end(), waiting_, job);
    lock.unlock();
    if (!startThread("cl2cm-compile", [this, job] { run(job); })) run(job);
  }
}

void Background::run(Jobs::iterator job) {
  job->work();
  Jobs done;
  {
    const std::lock_guard lock(globalMutex(GlobalLock::Background));
    done.splice(done.end(), running_, job);
  }
  startWaitingJobs();
  if (job->then) job->then();
}

// They leak, since what they hold may call the host back when it is released.
void Background::afterFork() {
  reinitialize(waiting_);
  reinitialize(running_);
}

}  // namespace cl2cm::runtime
