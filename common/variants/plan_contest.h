// Finds the fastest of a variant's plans by timing them on the host's own launches, which all give the same results.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cl2cm::runtime {

// What CL2CM_PLAN asks for, in which case nothing is timed.
std::optional<uint32_t> forcedRival();

// Plan 0 is the compiler's choice. Each rival in turn challenges the best so far, once the kernel has run for long
// enough to justify compiling one. Times are in nanoseconds.
class PlanContest {
 public:
  // `note` is what an earlier process left, or anything else to start afresh.
  PlanContest(unsigned rivals, uint64_t patience, std::string_view note);

  unsigned best() const { return best_; }
  unsigned challenger() const { return tried_ + 1; }
  bool isOver() const { return tried_ >= rivals_; }
  std::string note() const;

  enum class Step : uint8_t { None, LoadChallenger, ChallengerWon, ChallengerLost };
  // Called with each launch's time.
  Step record(bool byChallenger, uint64_t time, uint64_t items);
  // One of these two answers Step::LoadChallenger. A challenger that is at hand may be admitted unasked.
  void admit() { phase_ = Phase::Duel; }
  void forfeit() { end(false); }
  bool isChallengersTurn() const;

 private:
  enum class Phase : uint8_t { Saving, Loading, Duel };
  struct Run {
    bool byChallenger;
    double time;
    double items;
  };
  // Of the logarithm of the challenger's time over the best plan's, in pairs of launches.
  struct Duel {
    unsigned launches = 0;
    unsigned pairs = 0;
    double sum = 0;
    double squares = 0;
    double lost = 0;
    std::optional<Run> unpaired;
  };

  std::optional<bool> verdict() const;
  Step end(bool challengerWon);

  unsigned rivals_;
  uint64_t patience_;
  unsigned best_ = 0;
  unsigned tried_ = 0;
  Phase phase_ = Phase::Saving;
  double debt_;  // what the best plan must run before the next duel
  unsigned launchesSaved_ = 0;
  Duel duel_;
};

}  // namespace cl2cm::runtime
