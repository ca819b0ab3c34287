#pragma once

#include <pthread.h>

#include <functional>
#include <list>

namespace cl2cm::runtime {

// Runs compilations off the host's threads, on as many cores as there are. Each host thread may have one running
// beyond that, so that it never waits behind another's.
class Background {
 public:
  explicit Background(unsigned cores) : cores_(cores) {}

  // Neither function may throw. `then` may call the host, since it holds up no other job. If no thread can be started,
  // they run on one that is at hand.
  void start(std::function<void()> work, std::function<void()> then = {}) {
    add({std::move(work), std::move(then), true});
  }
  // For work that nobody waits for, which leaves a core to the host.
  void startWhenIdle(std::function<void()> work) { add({std::move(work), {}, false}); }
  // The jobs of start() that are not yet done.
  size_t backlog() const;

  // The parent's jobs are forgotten.
  void afterFork();

 private:
  struct Job {
    std::function<void()> work;
    std::function<void()> then;
    bool isAwaited;
    pthread_t origin = pthread_self();
  };
  using Jobs = std::list<Job>;

  void add(Job job);
  bool mayStart(const Job& job) const;
  void startWaitingJobs();
  void run(Jobs::iterator job);

  unsigned cores_;
  Jobs waiting_;  // the awaited ones first
  Jobs running_;
};

}  // namespace cl2cm::runtime
