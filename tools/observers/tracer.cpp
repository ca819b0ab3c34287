#include <CL/cl_ext.h>
#include <unistd.h>

#include <mutex>
#include <set>

#include "common/system/files.h"
#include "common/system/hash.h"
#include "common/system/settings.h"
#include "tools/observers/observers.h"
#include "tools/trace/launch_notes.h"
#include "tools/trace/timeline.h"

namespace cl2cm::observers {
namespace {

using runtime::Transfer;
using trace::EventKind;

const char* commandName(cl_command_type type) {
  switch (type) {
    case CL_COMMAND_READ_BUFFER: return "read buffer";
    case CL_COMMAND_WRITE_BUFFER: return "write buffer";
    case CL_COMMAND_COPY_BUFFER: return "copy buffer";
    case CL_COMMAND_FILL_BUFFER: return "fill buffer";
    case CL_COMMAND_MAP_BUFFER: return "map buffer";
    case CL_COMMAND_READ_BUFFER_RECT: return "read rectangle";
    case CL_COMMAND_WRITE_BUFFER_RECT: return "write rectangle";
    case CL_COMMAND_COPY_BUFFER_RECT: return "copy rectangle";
    case CL_COMMAND_READ_IMAGE: return "read image";
    case CL_COMMAND_WRITE_IMAGE: return "write image";
    case CL_COMMAND_COPY_IMAGE: return "copy image";
    case CL_COMMAND_FILL_IMAGE: return "fill image";
    case CL_COMMAND_MAP_IMAGE: return "map image";
    case CL_COMMAND_COPY_IMAGE_TO_BUFFER: return "copy image to buffer";
    case CL_COMMAND_COPY_BUFFER_TO_IMAGE: return "copy buffer to image";
    case CL_COMMAND_UNMAP_MEM_OBJECT: return "unmap memory";
    case CL_COMMAND_MIGRATE_MEM_OBJECTS: return "migrate memory";
    case CL_COMMAND_SVM_MEMCPY:
    case CL_COMMAND_MEMCPY_INTEL: return "copy shared memory";
    case CL_COMMAND_SVM_MEMFILL:
    case CL_COMMAND_MEMFILL_INTEL: return "fill shared memory";
    case CL_COMMAND_SVM_MAP: return "map shared memory";
    case CL_COMMAND_SVM_UNMAP: return "unmap shared memory";
    case CL_COMMAND_SVM_FREE: return "free shared memory";
    case CL_COMMAND_SVM_MIGRATE_MEM:
    case CL_COMMAND_MIGRATEMEM_INTEL:
    case CL_COMMAND_MEMADVISE_INTEL: return "migrate shared memory";
    case CL_COMMAND_COMMAND_BUFFER_KHR: return "command buffer";
    case CL_COMMAND_MARKER: return "queue marker";
    case CL_COMMAND_BARRIER: return "queue barrier";
    default: return "other command";
  }
}

// Recognises data that comes back from the host. Hashing all of every video frame would slow the host down, so large
// transfers are sampled, and hashed whole only after samples of that size have made a round trip.
class Fingerprints {
 public:
  std::array<uint64_t, 3> take(const Transfer& transfer) {
    const std::string_view bytes(reinterpret_cast<const char*>(transfer.allocation->data) + transfer.offset,
                                 transfer.size);
    if (isBlank(bytes)) return {bytes.size()};
    if (bytes.size() <= sizeof(Samples)) {
      const uint64_t hash = support::hash64(bytes) | 1;
      return {bytes.size(), hash, hash};
    }
    const uint64_t samples = hashSamples(bytes);
    return {bytes.size(), samples, isSuspect(transfer, samples) ? support::hash64(bytes) | 1 : 0};
  }

 private:
  static constexpr size_t kSampleCount = 128;
  static constexpr size_t kSampleBytes = 32;
  using Samples = char[kSampleCount * kSampleBytes];

  // New memory and cleared arrays are alike without having come from one another.
  static bool isBlank(std::string_view bytes) {
    return bytes.empty() || (bytes[0] == 0 && bytes.substr(1) == bytes.substr(0, bytes.size() - 1));
  }

  static uint64_t hashSamples(std::string_view bytes) {
    Samples samples;
    for (size_t i = 0; i < kSampleCount; ++i) {
      bytes.copy(samples + i * kSampleBytes, kSampleBytes, (bytes.size() - kSampleBytes) * i / (kSampleCount - 1));
    }
    return support::hash64({samples, sizeof samples}) | 1;
  }

  bool isSuspect(const Transfer& transfer, uint64_t samples) {
    const std::lock_guard lock(mutex_);
    uint64_t& slot = lastRead_[(samples >> 1) % lastRead_.size()];
    if (transfer.toHost) {
      slot = samples;
    } else if (slot == samples) {
      suspectSizes_.insert(transfer.size);
    }
    return suspectSizes_.contains(transfer.size);
  }

  std::mutex mutex_;
  std::array<uint64_t, 1024> lastRead_{};
  std::set<size_t> suspectSizes_;
};

class UsedMemory {
 public:
  // Whether it is new.
  bool add(const runtime::Allocation* allocation) {
    const std::lock_guard lock(mutex_);
    return allocation && used_.insert(allocation).second;
  }
  void remove(const runtime::Allocation* allocation) {
    const std::lock_guard lock(mutex_);
    used_.erase(allocation);
  }

 private:
  std::mutex mutex_;
  std::set<const runtime::Allocation*> used_;
};

thread_local uint32_t threadId = 0;

class Tracer : public Observer {
 public:
  // For `cl2cm run`, which makes the timeline from the logs of all processes.
  explicit Tracer(std::string directory) : directory_(std::move(directory)) {}
  // For a process on its own, which makes the timeline when it exits.
  Tracer(std::unique_ptr<support::TempDirectory> directory, std::string output)
      : directory_(directory->path()), ownDirectory_(std::move(directory)), output_(std::move(output)) {}

  void deviceReady(const ObservedDevice& device) override { backend_ = device.backend; }
  bool wantsApiCalls() const override { return true; }

  void apiCall(const char* name, Interval time, cl_int result) override {
    append({.kind = EventKind::ApiCall, .status = result}, time, name);
  }
  void programBuilt(const BuiltProgram&, Interval time) override { append({EventKind::Build}, time, "build program"); }
  void variantLoaded(const BuiltProgram&, const KernelSignature& kernel, const Specialization&,
                     Interval time) override {
    append({EventKind::Build}, time, "build " + kernel.name);
  }
  void waited(uint64_t command, Interval time) override {
    append({.kind = EventKind::Wait, .id = command}, time, "wait");
  }

  void enqueued(const CommandRecord& command, uint64_t time) override {
    append({.kind = EventKind::Enqueue, .id = command.id}, {time, time});
    for (const uint64_t earlier : command.waitsFor) {
      append({.kind = EventKind::Dependency, .id = command.id, .queue = earlier}, {time, time});
    }
  }

  void completed(const CommandRecord& command, Interval time, cl_int status) override {
    trace::LogEvent event{.kind = EventKind::OtherCommand, .id = command.id, .queue = command.queue, .status = status};
    if (time.begin == 0) time.begin = time.end = runtime::now();  // it failed before it started
    if (command.launch) {
      event.kind = EventKind::Launch;
      event.detail = command.launch->globalSize;
      event.note = state_->notes.add(*command.launch, backend_);
      event.program = support::hash64(command.launch->program->key);
      if (command.launch->localSizeGiven || command.launch->signature->observesGroup) {
        event.localSize = command.launch->localSize;
      }
      for (const LaunchArg& arg : command.launch->args) state_->used.add(arg.allocation);
      return append(event, time, command.launch->signature->name);
    }
    if (command.transfer.allocation) {
      event.kind = command.transfer.toHost ? EventKind::ToHost : EventKind::ToDevice;
      event.detail = {command.transfer.size};
      event.isFirstTouch = state_->used.add(command.transfer.allocation);
      // An unmap hands back what its map exposed, which is no round trip.
      if (status == CL_SUCCESS && command.type != CL_COMMAND_UNMAP_MEM_OBJECT) {
        event.detail = state_->fingerprints.take(command.transfer);
      }
    }
    append(event, time, commandName(command.type));
  }

  void memoryReleased(const runtime::Allocation& allocation) override { state_->used.remove(&allocation); }

  void finish() override {
    if (!ownDirectory_) return;
    try {
      trace::publishTrace(directory_, output_);
    } catch (const std::exception& error) {
      support::warn(error.what());
    }
    ownDirectory_.reset();
  }

  // Another thread may have held a lock, and the directory stays the parent's, so both are abandoned.
  void afterFork() override {
    std::ignore = state_.release();
    std::ignore = ownDirectory_.release();
    state_ = std::make_unique<State>(directory_);
    threadId = 0;
  }

 private:
  struct State {
    explicit State(const std::string& directory) : log(directory), notes(directory) {}
    trace::EventLog log;
    trace::LaunchNotes notes;
    Fingerprints fingerprints;
    UsedMemory used;
  };

  void append(trace::LogEvent event, Interval time, std::string_view name = {}) {
    if (!threadId) threadId = gettid();
    event.thread = threadId;
    event.begin = time.begin;
    event.end = time.end;
    state_->log.append(event, name);
  }

  std::string directory_;
  std::unique_ptr<support::TempDirectory> ownDirectory_;
  std::string output_;
  std::string backend_;
  std::unique_ptr<State> state_ = std::make_unique<State>(directory_);
};

}  // namespace

std::unique_ptr<Observer> createTracer() {
  const std::string session = support::setting(support::Setting::Session);
  if (!session.empty() && support::fileExists(trace::logDirectory(session))) {
    return std::make_unique<Tracer>(trace::logDirectory(session));
  }
  const std::string output = support::setting(support::Setting::Trace);
  if (output.empty()) return nullptr;
  try {
    return std::make_unique<Tracer>(std::make_unique<support::TempDirectory>(), support::absolutePath(output));
  } catch (const std::exception& error) {
    support::warn(std::string("no trace: ") + error.what());
    return nullptr;
  }
}

}  // namespace cl2cm::observers
