#include <algorithm>
#include <map>
#include <unordered_map>

#include <fmt/format.h>
#include "common/system/text.h"
#include "tools/trace/timeline.h"

namespace cl2cm::trace {
namespace {

using support::counted;
using support::formatDuration;
using enum EventKind;

constexpr size_t kMaxRows = 10;

struct Total {
  uint64_t count = 0;
  uint64_t nanoseconds = 0;

  void add(uint64_t duration) {
    ++count;
    nanoseconds += duration;
  }
};
using Totals = std::map<std::string, Total>;

std::string share(uint64_t part, uint64_t whole) { return fmt::format("{:.1f}%", whole ? 100.0 * part / whole : 0.0); }

std::string formatTotals(const char* heading, const Totals& totals) {
  std::vector<std::pair<std::string, Total>> rows(totals.begin(), totals.end());
  std::ranges::sort(rows, std::greater(), [](const auto& row) { return row.second.nanoseconds; });
  uint64_t sum = 0;
  for (const auto& row : rows) sum += row.second.nanoseconds;
  if (rows.size() > kMaxRows + 1) {
    Total rest;
    for (size_t i = kMaxRows; i < rows.size(); ++i) {
      rest = {rest.count + rows[i].second.count, rest.nanoseconds + rows[i].second.nanoseconds};
    }
    rows[kMaxRows] = {"(" + counted(rows.size() - kMaxRows, "other") + ")", rest};
    rows.resize(kMaxRows + 1);
  }
  support::Table table{{"", heading, "total", "mean", "share"}};
  for (const auto& [name, total] : rows) {
    table.push_back({name, std::to_string(total.count), formatDuration(total.nanoseconds),
                     formatDuration(total.nanoseconds / total.count), share(total.nanoseconds, sum)});
  }
  return support::formatTable(table);
}

// The times at which at least one of some events is going on.
class Coverage {
 public:
  Coverage(const ProcessLog& log, bool (*select)(const LogEvent&)) {
    std::vector<std::pair<uint64_t, uint64_t>> all;
    for (const LogEvent& event : log.events) {
      if (select(event)) all.emplace_back(event.begin, event.end);
    }
    std::ranges::sort(all);
    for (const auto& span : all) {
      if (spans_.empty() || span.first > spans_.back().second) spans_.push_back(span);
      spans_.back().second = std::max(spans_.back().second, span.second);
    }
  }

  uint64_t within(uint64_t begin, uint64_t end) const {
    uint64_t sum = 0;
    auto span = std::ranges::upper_bound(spans_, begin, {}, &std::pair<uint64_t, uint64_t>::second);
    for (; span != spans_.end() && span->first < end; ++span) {
      sum += std::min(end, span->second) - std::max(begin, span->first);
    }
    return sum;
  }

  uint64_t begin() const { return spans_.front().first; }
  uint64_t end() const { return spans_.back().second; }

  uint64_t longestGap() const {
    uint64_t longest = 0;
    for (size_t i = 1; i < spans_.size(); ++i) longest = std::max(longest, spans_[i].first - spans_[i - 1].second);
    return longest;
  }

 private:
  std::vector<std::pair<uint64_t, uint64_t>> spans_;
};

bool isBuild(const LogEvent& event) { return event.kind == Build; }
bool isCommand(const LogEvent& event) { return event.isCommand(); }

// Walks back from the last command, each time to whatever held the current one up longest: a command that it depends
// on, the one before it in its queue, or the host thread that enqueued it.
class CriticalPath {
 public:
  explicit CriticalPath(const ProcessLog& log) : builds_(log, isBuild) {
    for (const NamedEvent& event : log.events) {
      start_ = std::min(start_, event.begin);
      if (event.kind == Enqueue) enqueues_[event.id] = &event;
      if (event.kind == Dependency) dependencies_.emplace(event.id, event.queue);
      if (event.kind == Wait) threads_[event.thread].emplace(event.end, event.id);
      if (!event.isCommand()) continue;
      commands_[event.id] = &event;
      queues_[event.queue].emplace(event.end, event.id);
      threads_[event.thread].emplace(event.end, event.id);
      if (!last_ || event.end > last_->end) last_ = &event;
    }
  }

  uint64_t length() const { return last_->end - start_; }

  Totals walk() {
    for (const NamedEvent* command = last_; command;) {
      commands_.erase(command->id);  // so that commands which take no time form no circle
      totals_[command->name].add(command->duration());
      const NamedEvent* before = latestBefore(queues_[command->queue], command->begin);
      for (auto [edge, end] = dependencies_.equal_range(command->id); edge != end; ++edge) {
        const NamedEvent* other = find(edge->second);
        if (other && (!before || other->end > before->end)) before = other;
      }
      const LogEvent* enqueue = enqueues_[command->id];
      if (enqueue && (!before || enqueue->begin > before->end)) {
        before = latestBefore(threads_[enqueue->thread], enqueue->begin);
        addGap("(host)", before ? before->end : start_, enqueue->begin);
        addGap("(queued)", enqueue->begin, command->begin);
      } else {
        addGap("(queued)", before ? before->end : start_, command->begin);
      }
      command = before;
    }
    return totals_;
  }

 private:
  using ByEnd = std::multimap<uint64_t, uint64_t>;

  const NamedEvent* find(uint64_t id) const {
    const auto found = commands_.find(id);
    return found == commands_.end() ? nullptr : found->second;
  }

  const NamedEvent* latestBefore(const ByEnd& candidates, uint64_t time) const {
    for (auto entry = std::make_reverse_iterator(candidates.upper_bound(time)); entry != candidates.rend(); ++entry) {
      if (const NamedEvent* command = find(entry->second)) return command;
    }
    return nullptr;
  }

  void addGap(const char* name, uint64_t begin, uint64_t end) {
    if (end <= begin) return;
    const uint64_t building = builds_.within(begin, end);
    if (building) totals_["(building)"].add(building);
    totals_[name].add(end - begin - building);
  }

  Coverage builds_;
  uint64_t start_ = UINT64_MAX;
  const NamedEvent* last_ = nullptr;
  std::unordered_map<uint64_t, const NamedEvent*> commands_;
  std::unordered_map<uint64_t, const LogEvent*> enqueues_;
  std::unordered_multimap<uint64_t, uint64_t> dependencies_;
  std::map<uint64_t, ByEnd> queues_;
  std::map<uint32_t, ByEnd> threads_;  // the commands that each waited for or ran itself
  Totals totals_;
};

std::string formatIdleTime(const ProcessLog& log) {
  const Coverage busy(log, isCommand);
  const uint64_t span = busy.end() - busy.begin();
  const uint64_t idle = span - busy.within(busy.begin(), busy.end());
  return "Idle: " + formatDuration(idle) + " (" + share(idle, span) + ") of the " + formatDuration(span) +
         " from the first command to the last; longest gap " + formatDuration(busy.longestGap()) + "\n";
}

// The first use of a page costs far more than copying it, on either side. So a transfer counts for as long as the
// fastest of its size and direction took, and for nothing if all of those were first uses.
class TransferCosts {
 public:
  explicit TransferCosts(const ProcessLog& log) {
    for (const LogEvent& event : log.events) {
      if ((event.kind != ToHost && event.kind != ToDevice) || event.isFirstTouch || !event.detail[1]) continue;
      uint64_t& fastest = fastest_.try_emplace({event.kind, event.detail[0]}, UINT64_MAX).first->second;
      fastest = std::min(fastest, event.duration());
    }
  }

  // A copy costs the same in either direction.
  uint64_t ofRoundTrip(uint64_t size) const {
    const auto read = fastest_.find({ToHost, size});
    const auto write = fastest_.find({ToDevice, size});
    if (write == fastest_.end()) return 0;
    return write->second + std::min(write->second, read == fastest_.end() ? 0 : read->second);
  }

 private:
  std::map<std::pair<EventKind, uint64_t>, uint64_t> fastest_;
};

std::string formatFirstTouches(const std::vector<ProcessLog>& logs) {
  Total transfers;
  uint64_t bytes = 0;
  for (const ProcessLog& log : logs) {
    for (const LogEvent& event : log.events) {
      if (!event.isFirstTouch) continue;
      transfers.add(event.duration());
      bytes += event.detail[0];
    }
  }
  if (transfers.count == 0) return "";
  return "First use of new memory: " + support::formatBytes(bytes) + " in " + counted(transfers.count, "transfer") +
         ", " + formatDuration(transfers.nanoseconds) + "\n";
}

std::string formatRoundTrips(const std::vector<ProcessLog>& logs) {
  Total trips;
  uint64_t bytes = 0;
  uint64_t sampledOnly = 0;
  for (const ProcessLog& log : logs) {
    const TransferCosts costs(log);
    std::map<std::pair<uint64_t, uint64_t>, const LogEvent*> onHost;  // by size and samples
    for (const LogEvent& event : log.events) {
      const auto [size, samples, hash] = event.detail;
      if (event.kind == ToHost && samples) onHost[{size, samples}] = &event;
      const auto read = event.kind == ToDevice ? onHost.find({size, samples}) : onHost.end();
      if (read == onHost.end()) continue;
      const bool hashed = hash && read->second->detail[2];
      if (hashed && hash != read->second->detail[2]) continue;
      sampledOnly += !hashed;
      bytes += size;
      trips.add(costs.ofRoundTrip(size));
      onHost.erase(read);
    }
  }
  const std::string heading = "To the host and back unchanged: ";
  if (trips.count == 0) return heading + "nothing\n";
  return heading + support::formatBytes(bytes) + " in " + counted(trips.count, "round trip") +
         (trips.nanoseconds ? ", at least " + formatDuration(trips.nanoseconds) + " of transfers" : "") +
         (sampledOnly ? fmt::format(" ({} judged by samples)\n", sampledOnly) : "\n");
}

}  // namespace

std::string formatSummary(const std::vector<ProcessLog>& logs) {
  Totals kernels;
  const ProcessLog* busiest = nullptr;
  uint64_t mostTime = 0;
  for (const ProcessLog& log : logs) {
    Total commands;
    for (const NamedEvent& event : log.events) {
      if (event.isCommand()) commands.add(event.duration());
      if (event.kind == Launch) kernels[event.name].add(event.duration());
    }
    if (commands.count == 0 || commands.nanoseconds < mostTime) continue;
    busiest = &log;
    mostTime = commands.nanoseconds;
  }
  if (!busiest) return "";

  std::string text = kernels.empty() ? "" : "Top kernels:\n" + formatTotals("launches", kernels);
  CriticalPath path(*busiest);
  const std::string whose = logs.size() > 1 ? fmt::format(" of {}, process {}", busiest->name, busiest->pid) : "";
  text += "Critical path" + whose + ": " + formatDuration(path.length()) + "\n" + formatTotals("steps", path.walk());
  return text + formatIdleTime(*busiest) + formatFirstTouches(logs) + formatRoundTrips(logs);
}

}  // namespace cl2cm::trace
