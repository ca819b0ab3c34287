// What is made of the event logs once the hosts have ended.
#pragma once

#include <string>
#include <vector>

#include "tools/trace/event_log.h"

namespace cl2cm::trace {

// Chrome's trace event format, which Perfetto opens.
std::string formatTimeline(const std::vector<ProcessLog>& logs);
// Top kernels, critical path, idle time and needless round trips. Empty when no command ran.
std::string formatSummary(const std::vector<ProcessLog>& logs);

// Writes the timeline to `path` and its summary to stderr, unless `path` is empty. With `reports`, it says on stderr
// why the slowest kernels are slow. Throws std::system_error.
void publishTrace(const std::string& logDirectory, const std::string& path, bool reports = false);

}  // namespace cl2cm::trace
