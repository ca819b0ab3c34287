// Hooks for the tools that watch a running program. They are called from any thread, concurrently, with no lock of
// the runtime held. Times come from now(). With no observer none of these records is made.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/observer/launch.h"

namespace cl2cm::runtime {

struct Interval {
  uint64_t begin = 0;
  uint64_t end = 0;
};

// The bytes that a read, write, map or unmap moves or exposes. A rectangle gives the span from its first to last byte.
struct Transfer {
  const Allocation* allocation = nullptr;
  size_t offset = 0;
  size_t size = 0;
  bool toHost = false;
};

struct CommandRecord {
  uint64_t id = 0;     // unique in the process, and shared with user events
  uint64_t queue = 0;  // numbered from 1
  cl_command_type type = 0;
  std::span<const uint64_t> waitsFor;  // its wait list, without the order that its queue implies
  const Launch* launch = nullptr;
  Transfer transfer;
};

struct ObservedDevice {
  std::string_view backend;
  std::string_view note;  // why an automatic choice fell to the CPU, or else empty
  // Makes a variant through the runtime's cache and compiler, now or later. It throws std::runtime_error.
  std::function<VariantResult(const BuiltProgram&, const KernelSignature&, const Specialization&, VariantTarget)>
      compile;
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void deviceReady(const ObservedDevice&) {}
  // API calls are timed only if some observer asks.
  virtual bool wantsApiCalls() const { return false; }
  virtual void apiCall(const char* /*name*/, Interval, cl_int /*result*/) {}
  virtual void programBuilt(const BuiltProgram&, Interval) {}
  virtual void variantLoaded(const BuiltProgram&, const KernelSignature&, const Specialization&, Interval) {}
  virtual void enqueued(const CommandRecord&, uint64_t /*time*/) {}
  // On the thread that ran the command, before anything that waits for it goes on.
  virtual void completed(const CommandRecord&, Interval, cl_int /*status*/) {}
  // A host thread was blocked until this command finished. It may have run commands meanwhile.
  virtual void waited(uint64_t /*command*/, Interval) {}
  virtual void memoryReleased(const Allocation&) {}

  // If some observer asks, the arguments' memory is up to date on the host in the two calls below.
  virtual bool wantsMemory() const { return false; }
  // Both on one thread, around the run. afterLaunch is left out when the run fails.
  virtual void beforeLaunch(const Launch&) {}
  virtual void afterLaunch(const Launch&, Interval) {}

  // The process is exiting, and no command is running. Observers are never destroyed.
  virtual void finish() {}
  // Called in the child of a fork, before any other thread exists.
  virtual void afterFork() {}
};

// The tools' module exports an extern "C" function of this type and name. The runtime loads it only when a variable
// asks for a tool, and calls it once.
using CreateObservers = void(std::vector<std::unique_ptr<Observer>>& observers);
inline constexpr const char* kCreateObserversSymbol = "cl2cmCreateObservers";
inline constexpr const char* kObserverModule = "lib/cl2cm/libcl2cm-observers.so";

}  // namespace cl2cm::runtime
