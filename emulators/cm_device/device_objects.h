// The objects that the software CmDevice hands out. A task runs only when something waits for it, so a host that
// forgets to wait sees stale data here too.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "common/system/settings.h"
#include "emulators/cm_device/dispatch.h"
#include "emulators/cm_device/program.h"
#include "emulators/cm_device/unsupported.h"
#include "emulators/options/options.h"

namespace cl2cm::cmrt {

inline constexpr size_t kMaxSurfacesPerKernel = 230;
inline constexpr size_t kMaxFlushedTasks = 4;
inline constexpr size_t kMaxKernelsPerTask = 16;

inline size_t roundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }

struct Pending;

// What the objects of a device share.
struct Shared {
  explicit Shared(std::string_view text) : options(text, defaultGpu()) {
    if (!options.gpu().hasCmDevice())
      throw std::invalid_argument("gpu= takes skl, icllp or tgllp, as later GPUs have no CmDevice");
  }
  // Runs the queue's tasks in order, up to and including `last`, or all of them.
  void drain(const Pending* last = nullptr);

  std::recursive_mutex mutex;
  EmulatorOptions options;
  std::map<unsigned, Binding> surfaces;
  std::map<unsigned, uint32_t> samplers;  // SamplerBits
  std::deque<std::shared_ptr<Pending>> queue;
  // The driver never retires a task that was reset, nor any that follows it.
  size_t unretiredTasks = 0;
};

struct Pending {
  struct Step {
    std::shared_ptr<DeviceProgram> program;
    std::shared_ptr<KernelCode> code;
    ThreadSpace dispatch;
  };
  std::vector<Step> steps;
  CM_STATUS status = CM_STATUS_QUEUED;
  bool wasFlushed = true;
  unsigned timeoutsLeft = 0;
  uint64_t nanoseconds = 0;
};

inline void Shared::drain(const Pending* last) {
  while (!queue.empty() && (last == nullptr || last->status == CM_STATUS_QUEUED)) {
    Pending& task = *queue.front();
    const auto start = std::chrono::steady_clock::now();
    task.wasFlushed = unretiredTasks < kMaxFlushedTasks;
    bool lost = !task.wasFlushed || options.fails("Task");
    for (const Pending::Step& step : task.steps) {
      if (lost || options.fails("Result")) break;
      if (const std::optional<std::string> failure = step.code->run(step.dispatch)) {
        support::warn("software CmDevice: " + *failure);
        lost = true;
      }
    }
    if (lost || unretiredTasks > 0) ++unretiredTasks;
    // On Linux the driver never gives CM_STATUS_RESET.
    task.status = lost ? CM_STATUS_STARTED : CM_STATUS_FINISHED;
    task.nanoseconds = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
    task.steps.clear();
    queue.pop_front();
  }
}

// Indices are reused at once, as the driver's are, which exposes a host that keeps a stale one.
template <typename Interface>
class Surface : public Interface {
 public:
  Surface(Shared& shared, const Binding& binding) : shared_(shared) {
    unsigned number = 1;
    while (shared.surfaces.contains(number)) ++number;
    shared.surfaces[number] = binding;
    index_ = number;
  }
  virtual ~Surface() {
    shared_.drain();
    shared_.surfaces.erase(index_.get_data());
  }
  INT GetIndex(SurfaceIndex*& index) override {
    index = &index_;
    return CM_SUCCESS;
  }

 protected:
  Shared& shared_;
  SurfaceIndex index_;
};

class UserSurface final : public Surface<PartialSurface2DUP> {
 public:
  UserSurface(Shared& shared, const Binding& binding, CM_SURFACE_FORMAT format)
      : Surface(shared, binding), binding(binding), format(format) {}

  const Binding binding;
  const CM_SURFACE_FORMAT format;
};

class Sampler final : public CmSampler {
 public:
  Sampler(Shared& shared, uint32_t bits) : shared_(shared) {
    unsigned number = 0;
    while (shared.samplers.contains(number)) ++number;
    shared.samplers[number] = bits;
    index_ = number;
  }
  Sampler(const Sampler&) = delete;
  ~Sampler() { shared_.samplers.erase(index_.get_data()); }

  INT GetIndex(SamplerIndex*& index) override {
    index = &index_;
    return CM_SUCCESS;
  }

 private:
  Shared& shared_;
  SamplerIndex index_;
};

class Buffer final : public Surface<PartialBuffer> {
 public:
  Buffer(Shared& shared, UINT size) : Surface(shared, {}), size_(size), bytes_(roundUp(size, 4)) {
    shared.surfaces[index_.get_data()] = {Binding::Kind::Buffer, bytes_.data(), bytes_.size()};
  }
  ~Buffer() override { shared_.drain(); }

  INT ReadSurface(unsigned char* to, CmEvent*, UINT64 size) override { return copy(to, bytes_.data(), size); }
  INT WriteSurface(const unsigned char* from, CmEvent*, UINT64 size) override {
    return copy(bytes_.data(), from, size);
  }

 private:
  INT copy(void* to, const void* from, UINT64 size) {
    if (to == nullptr || from == nullptr) return CM_NULL_POINTER;
    const std::lock_guard lock(shared_.mutex);
    shared_.drain();
    std::memcpy(to, from, std::min<UINT64>(size, size_));
    return CM_SUCCESS;
  }

  UINT size_;
  std::vector<std::byte> bytes_;
};

class Kernel final : public PartialKernel {
 public:
  Kernel(Shared& shared, std::shared_ptr<DeviceProgram> program, std::shared_ptr<KernelCode> code)
      : shared_(shared), program_(std::move(program)), code_(std::move(code)), values_(code_->parameters.size()) {}

  INT SetThreadCount(UINT count) override { return count == 0 ? CM_INVALID_ARG_VALUE : CM_SUCCESS; }

  INT SetKernelArg(UINT index, size_t size, const void* value) override {
    const std::lock_guard lock(shared_.mutex);
    if (index >= values_.size()) return CM_INVALID_ARG_INDEX;
    if (value == nullptr || shared_.options.fails("SetKernelArg")) return CM_INVALID_ARG_VALUE;
    if (size != (isSurface(index)   ? sizeof(SurfaceIndex)
                 : isSampler(index) ? sizeof(SamplerIndex)
                                    : code_->parameters[index]))
      return CM_INVALID_ARG_SIZE;
    cm_detail::Argument argument{};
    unsigned& number = argument.words[0];
    if (isSampler(index)) {
      number = static_cast<SamplerIndex*>(const_cast<void*>(value))->get_data();
    } else if (!isSurface(index)) {
      if (size > sizeof argument) return CM_NOT_IMPLEMENTED;
      std::memcpy(&argument, value, size);
    } else if (reinterpret_cast<uintptr_t>(value) != CM_NULL_SURFACE) {
      number = static_cast<SurfaceIndex*>(const_cast<void*>(value))->get_data();
      if (number == CM_NULL_SURFACE) number = 0;
      if (number != 0 && !shared_.surfaces.contains(number)) return CM_INVALID_ARG_VALUE;
    }
    values_[index] = argument;
    return CM_SUCCESS;
  }

  // Arguments are taken when the task is enqueued.
  INT snapshot(Pending::Step& step) const {
    step = {program_, code_};
    std::vector<unsigned> table;
    for (size_t i = 0; i < values_.size(); ++i) {
      if (!values_[i]) return CM_NOT_SET_KERNEL_ARGUMENT;
      unsigned& number = step.dispatch.arguments.emplace_back(*values_[i]).words[0];
      if (isSurface(i)) {
        if (number != 0 && !shared_.surfaces.contains(number)) return CM_INVALID_ARG_VALUE;
        if (std::ranges::count(table, number) == 0) {
          table.push_back(number);
          step.dispatch.bindings.push_back(number != 0 ? shared_.surfaces.at(number) : Binding());
        }
        number = std::ranges::find(table, number) - table.begin();
      } else if (isSampler(i)) {
        if (!shared_.samplers.contains(number)) return CM_INVALID_ARG_VALUE;
        step.dispatch.samplers.push_back(shared_.samplers.at(number));
        number = step.dispatch.samplers.size() - 1;
      }
    }
    return table.size() > kMaxSurfacesPerKernel ? CM_EXCEED_SURFACE_AMOUNT : CM_SUCCESS;
  }

 private:
  bool isSurface(size_t index) const { return code_->parameters[index] == cm_detail::kSurfaceParameter; }
  bool isSampler(size_t index) const { return code_->parameters[index] == cm_detail::kSamplerParameter; }

  Shared& shared_;
  std::shared_ptr<DeviceProgram> program_;
  std::shared_ptr<KernelCode> code_;
  std::vector<std::optional<cm_detail::Argument>> values_;
};

class Task final : public PartialTask {
 public:
  INT AddKernel(CmKernel* kernel) override {
    if (kernel == nullptr) return CM_INVALID_ARG_VALUE;
    if (kernels.size() == kMaxKernelsPerTask) return CM_EXCEED_MAX_KERNEL_PER_ENQUEUE;
    kernels.push_back(kernel);
    return CM_SUCCESS;
  }
  INT Reset() override {
    kernels.clear();
    return CM_SUCCESS;
  }
  INT AddSync() override { return CM_SUCCESS; }

  std::vector<CmKernel*> kernels;
};

struct GroupSpace {
  std::array<uint32_t, 3> threads;
  std::array<uint32_t, 3> groups;
};

class Event final : public PartialEvent {
 public:
  Event(Shared& shared, std::shared_ptr<Pending> task) : shared_(shared), task_(std::move(task)) {}

  INT GetStatus(CM_STATUS& status) override {
    const std::lock_guard lock(shared_.mutex);
    if (task_->timeoutsLeft == 0) shared_.drain(task_.get());
    status = task_->status;
    seenFinished_ = status == CM_STATUS_FINISHED;
    return CM_SUCCESS;
  }

  // A task that was reset gives the same code as one that takes too long, but at once.
  INT WaitForTaskFinished(DWORD milliseconds) override {
    std::unique_lock lock(shared_.mutex);
    if (task_->timeoutsLeft != 0) {
      --task_->timeoutsLeft;
      lock.unlock();
      std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
      return CM_EXCEED_MAX_TIMEOUT;
    }
    if (seenFinished_ && shared_.options.gpu().generation >= 1200) {
      return misuse("waiting for a task that is known to have finished uses freed memory in the driver");
    }
    shared_.drain(task_.get());
    if (!task_->wasFlushed) return misuse("the driver would wait for ever, as its queue is full since a reset");
    seenFinished_ = task_->status == CM_STATUS_FINISHED;
    return seenFinished_ ? CM_SUCCESS : CM_EXCEED_MAX_TIMEOUT;
  }

  INT GetExecutionTime(UINT64& time) override {
    const std::lock_guard lock(shared_.mutex);
    if (task_->status != CM_STATUS_FINISHED || shared_.options.fails("GetExecutionTime")) return CM_FAILURE;
    time = task_->nanoseconds;
    return CM_SUCCESS;
  }

 private:
  static INT misuse(const std::string& what) {
    support::warn("software CmDevice: " + what);
    return CM_FAILURE;
  }

  Shared& shared_;
  std::shared_ptr<Pending> task_;
  bool seenFinished_ = false;
};

}  // namespace cl2cm::cmrt
