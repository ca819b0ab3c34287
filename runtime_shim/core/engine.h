// What all devices share. It is made on first use and never destroyed, so that a host may call the API from its exit
// handlers.
#pragma once

#include <memory>
#include <vector>

#include "common/observer/observer.h"
#include "runtime_shim/core/backend.h"
#include "runtime_shim/core/background.h"
#include "runtime_shim/core/code_store.h"
#include "runtime_shim/core/scheduler.h"
#include "runtime_shim/core/thread_pool.h"

namespace cl2cm::runtime {

class ComputeDevice;
using Observers = std::vector<std::unique_ptr<Observer>>;

struct Engine {
  struct Selection {
    std::vector<Backend*> backends;  // never destroyed
    std::string note;                // why an automatic choice fell to the CPU
  };
  using Selector = Selection (*)(CodeStore& code, ThreadPool& pool);

  // Called once. Null if `select` finds no back end.
  static Engine* open(Selector select);

  const Observers& observers;
  ThreadPool pool;
  Scheduler scheduler;
  Background background;
  CodeStore code;
  const bool offersAnyType;                  // CL2CM_ANY_DEVICE_TYPE
  const bool showsMemory;                    // whether an observer looks at the memory of launches
  const std::optional<Effort> forcedEffort;  // CL2CM_CODE
  std::vector<ComputeDevice*> devices;       // the default one first; without sub-devices

 private:
  Engine();
  void afterFork();
};

}  // namespace cl2cm::runtime
