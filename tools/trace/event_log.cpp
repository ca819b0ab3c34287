#include "tools/trace/event_log.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <memory>

#include "common/system/files.h"
#include "common/system/settings.h"

namespace cl2cm::trace {
namespace {

constexpr size_t kChunkBytes = 256 << 10;
constexpr size_t kMaxNameBytes = 1024;

size_t recordBytes(const LogEvent& event) { return sizeof(LogEvent) + (event.nameSize + 7) / 8 * 8; }

void readChunk(std::string_view chunk, ProcessLog& log) {
  while (chunk.size() >= sizeof(LogEvent)) {
    LogEvent event;
    std::memcpy(&event, chunk.data(), sizeof event);
    if (event.kind == EventKind::None || event.kind > EventKind::OtherCommand) return;
    if (recordBytes(event) > chunk.size()) return;
    std::string name(chunk.substr(sizeof event, event.nameSize));
    chunk.remove_prefix(recordBytes(event));
    if (event.kind == EventKind::Process) {
      log.pid = event.id;
      log.name = std::move(name);
    } else {
      log.events.push_back({event, std::move(name)});
    }
  }
}

}  // namespace

EventLog::EventLog(const std::string& directory)
    : path_(directory + "/" + std::to_string(std::chrono::steady_clock::now().time_since_epoch().count()) + "-" +
            std::to_string(getpid())) {
  append({.kind = EventKind::Process, .id = static_cast<uint64_t>(getpid())}, program_invocation_short_name);
}

EventLog::~EventLog() {
  if (chunk_) munmap(chunk_, kChunkBytes);
}

// The file is opened anew each time, as hosts close descriptors that they do not know.
bool EventLog::grow() {
  if (chunk_) munmap(std::exchange(chunk_, nullptr), kChunkBytes);
  const support::Descriptor file(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  const off_t offset = chunks_++ * kChunkBytes;
  if (!file || (errno = posix_fallocate(file.get(), offset, kChunkBytes)) != 0) return false;
  void* memory = mmap(nullptr, kChunkBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), offset);
  if (memory == MAP_FAILED) return false;
  chunk_ = static_cast<char*>(memory);
  used_ = 0;
  return true;
}

void EventLog::append(LogEvent event, std::string_view name) {
  event.nameSize = std::min(name.size(), kMaxNameBytes);
  const std::lock_guard lock(mutex_);
  if (failed_) return;
  if ((!chunk_ || used_ + recordBytes(event) > kChunkBytes) && !grow()) {
    failed_ = true;
    support::warn("the trace ends here: cannot write " + path_ + ": " + std::strerror(errno));
    return;
  }
  char* record = chunk_ + used_;
  used_ += recordBytes(event);
  // The kind goes in last, so that a crash leaves no half record.
  const EventKind kind = std::exchange(event.kind, EventKind::None);
  std::memcpy(record, &event, sizeof event);
  name.copy(record + sizeof event, event.nameSize);
  std::atomic_signal_fence(std::memory_order_release);
  std::memcpy(record, &kind, sizeof kind);
}

std::vector<ProcessLog> readEventLogs(const std::string& directory) {
  std::vector<ProcessLog> logs;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(directory.c_str()), closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    if (std::strchr(entry->d_name, '.')) continue;  // a launch's note
    const std::string bytes = support::readFile(directory + "/" + entry->d_name).value_or("");
    ProcessLog log;
    for (size_t at = 0; at < bytes.size(); at += kChunkBytes) {
      readChunk(std::string_view(bytes).substr(at, kChunkBytes), log);
    }
    if (!log.events.empty()) logs.push_back(std::move(log));
  }
  std::ranges::sort(logs, {}, &ProcessLog::pid);
  return logs;
}

}  // namespace cl2cm::trace
