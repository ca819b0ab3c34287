// What a traced host leaves beside its event log, so that the compiler can say afterwards how each launch ran.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "common/observer/launch.h"
#include "tools/trace/event_log.h"

namespace cl2cm::trace {

class LaunchNotes {
 public:
  explicit LaunchNotes(std::string directory) : directory_(std::move(directory)) {}

  // From any thread. Launches that are alike share a note.
  uint64_t add(const runtime::Launch& launch, const std::string& backend);

 private:
  std::string directory_;
  std::mutex mutex_;
  std::set<std::string> programs_;
  std::map<uint64_t, std::set<uint64_t>> notes_;  // by variant
};

// Gives each launch its explanation. With `reports`, the result is the text of `run --report`.
std::string explainLaunches(const std::string& directory, std::vector<ProcessLog>& logs, bool explainsAll,
                            bool reports);

}  // namespace cl2cm::trace
