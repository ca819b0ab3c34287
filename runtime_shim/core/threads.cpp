#include "runtime_shim/core/threads.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>

#include "common/system/files.h"
#include "common/system/settings.h"
#include "runtime_shim/core/thread_pool.h"

namespace cl2cm::runtime {
namespace {

constexpr size_t kThreadStackBytes = 32 << 20;
constexpr size_t kKernelStackBytes = 1 << 20;
constexpr unsigned kMaxThreads = ThreadPool::kMaxThreads;

struct StackRange {
  uintptr_t low = 0;
  uintptr_t high = 0;
};

StackRange findStack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* base = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &base, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<uintptr_t>(base), reinterpret_cast<uintptr_t>(base) + size};
}

// The text is "QUOTA PERIOD", where no limit is spelled "max" or -1.
unsigned coresForQuota(const std::string& text) {
  char* rest = nullptr;
  const long long quota = std::strtoll(text.c_str(), &rest, 10);
  const long long period = std::strtoll(rest, nullptr, 10);
  if (quota <= 0 || period <= 0) return kMaxThreads;
  return static_cast<unsigned>(std::min<long long>((quota + period - 1) / period, kMaxThreads));
}

std::string cgroupPath(const std::string& groups, const std::string& marker) {
  const size_t found = groups.find(marker);
  if (found == std::string::npos) return "";
  const size_t begin = groups.find('/', found);
  return begin == std::string::npos ? "" : groups.substr(begin, groups.find('\n', begin) - begin);
}

unsigned cgroupCores() {
  const auto read = [](const std::string& path) { return support::readFile(path).value_or(""); };
  const std::string groups = "\n" + read("/proc/self/cgroup");
  unsigned cores = kMaxThreads;
  for (std::string path = cgroupPath(groups, "\n0::");; path.resize(path.rfind('/'))) {
    cores = std::min(cores, coresForQuota(read("/sys/fs/cgroup" + path + "/cpu.max")));
    if (path.empty()) break;
  }
  for (std::string path = cgroupPath(groups, "cpuacct");; path.resize(path.rfind('/'))) {
    const std::string folder = "/sys/fs/cgroup/cpu" + path;
    cores = std::min(cores, coresForQuota(read(folder + "/cpu.cfs_quota_us") + read(folder + "/cpu.cfs_period_us")));
    if (path.empty()) break;
  }
  return cores;
}

}  // namespace

bool startThread(const char* name, std::function<void()> body) {
  struct Start {
    const char* name;
    std::function<void()> body;
  };
  const auto entry = [](void* argument) -> void* {
    const std::unique_ptr<Start> start(static_cast<Start*>(argument));
    pthread_setname_np(pthread_self(), start->name);
    start->body();
    return nullptr;
  };
  auto* start = new (std::nothrow) Start{name, std::move(body)};
  if (!start) return false;

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kThreadStackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPROF}) sigdelset(&blocked, fault);
  sigset_t previous;
  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  pthread_t thread;
  const bool started = pthread_create(&thread, &attributes, entry, start) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  pthread_attr_destroy(&attributes);
  if (!started) delete start;
  return started;
}

bool hasStackForKernels() {
  thread_local const StackRange stack = findStack();
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  return here >= stack.low + kKernelStackBytes && here < stack.high;
}

bool isInsideDynamicLoader() {
  // Unlike dladdr, _dl_find_object takes no lock of the loader's.
  dl_find_object loader{};
  if (_dl_find_object(reinterpret_cast<void*>(getauxval(AT_BASE)), &loader) != 0) return false;
  const auto visit = [](_Unwind_Context* frame, void* wanted) {
    auto*& object = *static_cast<dl_find_object**>(wanted);
    const auto* address = reinterpret_cast<const void*>(_Unwind_GetIP(frame));
    if (address < object->dlfo_map_start || address >= object->dlfo_map_end) return _URC_NO_REASON;
    object = nullptr;
    return _URC_NORMAL_STOP;
  };
  dl_find_object* wanted = &loader;
  _Unwind_Backtrace(visit, static_cast<void*>(&wanted));
  return wanted == nullptr;
}

unsigned usableCores() {
  if (const auto wanted = support::numericSetting(support::Setting::Threads); wanted && *wanted > 0) {
    return static_cast<unsigned>(std::min<uint64_t>(*wanted, kMaxThreads));
  }
  cpu_set_t allowed;
  const bool known = sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0;
  const long cores = known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<unsigned>(std::clamp<long>(cores, 1, cgroupCores()));
}

}  // namespace cl2cm::runtime
