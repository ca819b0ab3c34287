// The client of common/survey/survey_protocol.h.
#pragma once

#include <atomic>
#include <optional>
#include <set>

#include "common/contract/compiler_protocol.h"
#include "common/survey/survey_protocol.h"
#include "tools/helpers/peer_process.h"

namespace cl2cm::helpers {

class Surveyor {
 public:
  explicit Surveyor(const std::atomic<bool>* interrupted = nullptr) : interrupted_(interrupted) {}

  // A compiler that is missing or has gone is one more failure in the reply.
  survey::Answer ask(survey::Inquiry request, const BuildRequest& program);

 private:
  const std::atomic<bool>* interrupted_;
  std::optional<PeerProcess> process_;
  std::set<std::string> knownPrograms_;  // to that process
};

}  // namespace cl2cm::helpers
