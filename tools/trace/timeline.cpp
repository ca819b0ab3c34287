#include "tools/trace/timeline.h"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include <fmt/format.h>
#include "common/system/files.h"
#include "common/system/text.h"
#include "tools/trace/launch_notes.h"

namespace cl2cm::trace {
namespace {

using enum EventKind;

// Above every thread id of Linux.
constexpr uint32_t kFirstQueueTrack = 1 << 24;

// Names are nearly all identifiers, so whatever would need escaping is replaced.
std::string quoted(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }, '?');
  return '"' + text + '"';
}

const char* categoryOf(EventKind kind) {
  switch (kind) {
    case ApiCall: return "api";
    case Build: return "build";
    case Wait: return "wait";
    case Launch: return "kernel";
    case ToHost:
    case ToDevice: return "transfer";
    default: return "command";
  }
}

std::string argumentsOf(const NamedEvent& event) {
  std::string text = event.id ? fmt::format(R"("command":{},)", event.id) : "";
  const auto [first, second, third] = event.detail;
  if (event.kind == Launch) text += fmt::format(R"("global":[{},{},{}],)", first, second, third);
  if (const auto [x, y, z] = event.localSize; x != 0) text += fmt::format(R"("local":[{},{},{}],)", x, y, z);
  if (event.kind == ToHost || event.kind == ToDevice) text += fmt::format(R"("bytes":{},)", first);
  text += event.explanation;
  if (event.status) text += fmt::format(R"("error":{},)", event.status);
  return text.empty() ? text : R"(,"args":{)" + text.substr(0, text.size() - 1) + "}";
}

class Timeline {
 public:
  explicit Timeline(uint64_t origin) : origin_(origin) {}

  void addProcess(const ProcessLog& log) {
    pid_ = log.pid;
    add(R"("ph":"M","name":"process_name","args":{"name":)" + quoted(log.name) + "}", log.pid);
    placeCommands(log);
    std::set<uint32_t> threads;
    for (const NamedEvent& event : log.events) {
      if (event.isCommand()) {
        addSlice(event, commands_[event.id].track);
      } else if (event.kind == Enqueue) {
        addArrow("enqueue", event.thread, event.begin, event.id);
      } else if (event.kind != Dependency) {
        if (threads.insert(event.thread).second) nameTrack(event.thread, "thread");
        addSlice(event, event.thread);
      } else if (const auto source = commands_.find(event.queue); source != commands_.end()) {
        const LogEvent& earlier = *source->second.event;
        addArrow("dependency", source->second.track, earlier.end - (earlier.duration() > 0), event.id);
      }
    }
  }

  std::string finish() { return std::move(json_) + "\n]}\n"; }

 private:
  struct Placed {
    const LogEvent* event = nullptr;
    uint32_t track = 0;
  };
  struct Lane {
    uint32_t track;
    uint64_t freeFrom;
  };

  // Slices of one track may not overlap, so an out-of-order queue can need several.
  void placeCommands(const ProcessLog& log) {
    std::vector<const LogEvent*> commands;
    for (const LogEvent& event : log.events) {
      if (event.isCommand()) commands.push_back(&event);
    }
    std::ranges::sort(commands, {}, [](const LogEvent* command) { return std::pair(command->begin, command->end); });
    std::map<uint64_t, std::vector<Lane>> queues;
    commands_.clear();
    for (const LogEvent* command : commands) {
      std::vector<Lane>& lanes = queues[command->queue];
      auto lane = std::ranges::find_if(lanes, [&](const Lane& lane) { return lane.freeFrom <= command->begin; });
      if (lane == lanes.end()) {
        lane = lanes.insert(lane, {nextTrack_++, 0});
        nameTrack(lane->track, "queue " + std::to_string(command->queue));
      }
      lane->freeFrom = command->end;
      commands_[command->id] = {command, lane->track};
    }
  }

  static std::string microseconds(uint64_t nanoseconds) {
    return std::to_string(nanoseconds / 1000) + "." + std::to_string(1000 + nanoseconds % 1000).substr(1);
  }

  void add(const std::string& fields, uint32_t track) {
    json_ += json_.back() == '[' ? "\n{" : ",\n{";
    json_ += fields + R"(,"pid":)" + std::to_string(pid_) + R"(,"tid":)" + std::to_string(track) + "}";
  }

  void nameTrack(uint32_t track, const std::string& name) {
    add(R"("ph":"M","name":"thread_name","args":{"name":)" + quoted(name) + "}", track);
  }

  void addSlice(const NamedEvent& event, uint32_t track) {
    add(R"("ph":"X","name":)" + quoted(event.name) + R"(,"cat":")" + categoryOf(event.kind) + R"(","ts":)" +
            microseconds(event.begin - origin_) + R"(,"dur":)" + microseconds(event.duration()) + argumentsOf(event),
        track);
  }

  void addArrow(const std::string& name, uint32_t fromTrack, uint64_t fromTime, uint64_t toCommand) {
    const auto target = commands_.find(toCommand);
    if (target == commands_.end()) return;
    const std::string shared =
        R"("name":")" + name + R"(","cat":"flow","id":)" + std::to_string(++arrows_) + R"(,"ts":)";
    add(R"("ph":"s",)" + shared + microseconds(fromTime - origin_), fromTrack);
    add(R"("ph":"f","bp":"e",)" + shared + microseconds(target->second.event->begin - origin_), target->second.track);
  }

  uint64_t origin_;
  std::string json_ = R"({"displayTimeUnit":"ns","traceEvents":[)";
  uint32_t pid_ = 0;
  uint32_t nextTrack_ = kFirstQueueTrack;
  uint64_t arrows_ = 0;
  std::unordered_map<uint64_t, Placed> commands_;
};

// Kernels of different programs that share a name get their programs' numbers.
void tellKernelsApart(std::vector<ProcessLog>& logs) {
  std::map<uint64_t, size_t> numbers;
  std::map<std::string, std::set<uint64_t>> programs;
  for (const bool renames : {false, true}) {
    for (ProcessLog& log : logs) {
      for (NamedEvent& event : log.events) {
        if (event.kind != Launch) continue;
        const size_t number = numbers.try_emplace(event.program, numbers.size() + 1).first->second;
        std::set<uint64_t>& namesakes = programs[event.name];
        namesakes.insert(event.program);
        if (renames && namesakes.size() > 1) event.name += fmt::format(" (program {})", number);
      }
    }
  }
}

}  // namespace

std::string formatTimeline(const std::vector<ProcessLog>& logs) {
  uint64_t origin = UINT64_MAX;
  for (const ProcessLog& log : logs) {
    for (const LogEvent& event : log.events) origin = std::min(origin, event.begin);
  }
  Timeline timeline(origin);
  for (const ProcessLog& log : logs) timeline.addProcess(log);
  return timeline.finish();
}

void publishTrace(const std::string& logDirectory, const std::string& path, bool reports) {
  std::vector<ProcessLog> logs = readEventLogs(logDirectory);
  tellKernelsApart(logs);
  if (!path.empty()) support::writeAll(STDERR_FILENO, formatSummary(logs));
  support::writeAll(STDERR_FILENO, explainLaunches(logDirectory, logs, !path.empty(), reports));
  if (!path.empty()) support::writeFileAtomically(path, formatTimeline(logs));
}

}  // namespace cl2cm::trace
