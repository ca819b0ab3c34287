// The raw events of a trace. Each process appends them to a mapped file of its own, which is cheap and survives a
// crash.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace cl2cm::trace {

enum class EventKind : uint8_t {
  None,        // pads the end of a chunk
  Process,     // its name
  ApiCall,     //
  Build,       // of a program, or of a kernel variant
  Wait,        // for command `id`
  Enqueue,     // of command `id`
  Dependency,  // command `id` waits for command `queue`
  Launch,      // this and the rest are finished commands
  ToHost,
  ToDevice,
  OtherCommand,
};

struct LogEvent {
  EventKind kind = EventKind::None;
  bool isFirstTouch = false;  // a transfer is the first command to use its memory
  uint16_t nameSize = 0;
  uint32_t thread = 0;
  uint64_t begin = 0;
  uint64_t end = 0;
  uint64_t id = 0;
  uint64_t queue = 0;
  int64_t status = 0;
  // Of a launch: hashes of its program, and of the note that describes it (see launch_notes.h).
  uint64_t program = 0;
  uint64_t note = 0;
  std::array<uint32_t, 3> localSize{};  // zeros if the kernel cannot tell
  // A launch's global size, or a transfer's bytes, the hash of samples of them, and the hash of all (zero if not
  // taken).
  std::array<uint64_t, 3> detail{};

  bool isCommand() const { return kind >= EventKind::Launch; }
  uint64_t duration() const { return end - begin; }
};

struct NamedEvent : LogEvent {
  std::string name;
  std::string explanation;  // further members of a launch's JSON arguments, each with its comma
};

struct ProcessLog {
  uint32_t pid = 0;
  std::string name;
  std::vector<NamedEvent> events;
};

class EventLog {
 public:
  explicit EventLog(const std::string& directory);
  EventLog(const EventLog&) = delete;
  EventLog& operator=(const EventLog&) = delete;
  ~EventLog();

  // From any thread. When the disk is full, it warns once and drops events.
  void append(LogEvent event, std::string_view name = {});

 private:
  bool grow();

  std::mutex mutex_;
  std::string path_;
  char* chunk_ = nullptr;
  size_t used_ = 0;
  uint64_t chunks_ = 0;
  bool failed_ = false;
};

std::vector<ProcessLog> readEventLogs(const std::string& directory);

// Where the hosts of a session put their logs. It exists only if the session is traced.
inline std::string logDirectory(const std::string& sessionDirectory) { return sessionDirectory + "/trace"; }

}  // namespace cl2cm::trace
