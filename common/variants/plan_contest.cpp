#include "common/variants/plan_contest.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <utility>

#include "common/contract/plan_kinds.h"
#include "common/system/settings.h"

namespace cl2cm::runtime {
namespace {

// A kernel that ran fewer times than this may not run again.
constexpr unsigned kFewestLaunches = 4;
// Time that a duel loses is repaid this many times before the next.
constexpr double kRepayment = 4;
// A shorter first launch mostly measures page faults and cold caches.
constexpr double kWarmUpTime = 5e6;
constexpr unsigned kFewestPairs = 3;
constexpr unsigned kMostPairs = 24;
// The least variance that is believed, and the standard errors that make a difference real.
constexpr double kNoise = 0.005;
constexpr double kCertainty = 2.5;
constexpr double kHopeless = 3;

}  // namespace

std::optional<uint32_t> forcedRival() {
  if (const std::optional<uint32_t> named = rivalNamed(support::setting(support::Setting::Plan))) return named;
  const std::optional<uint64_t> number = support::numericSetting(support::Setting::Plan);
  return number ? std::optional<uint32_t>(std::min<uint64_t>(*number, kFirstPlanKind - 1)) : std::nullopt;
}

PlanContest::PlanContest(unsigned rivals, uint64_t patience, std::string_view note)
    : rivals_(rivals), patience_(patience), debt_(static_cast<double>(patience)) {
  if (std::sscanf(std::string(note).c_str(), "%2u of %2u", &best_, &tried_) != 2 || best_ > tried_ || tried_ > rivals)
    best_ = tried_ = 0;
}

std::string PlanContest::note() const { return std::to_string(best_) + " of " + std::to_string(tried_); }

// This order has no period, so it cannot fall in step with a host that repeats a few different launches.
bool PlanContest::isChallengersTurn() const { return phase_ == Phase::Duel && std::popcount(duel_.launches) % 2 == 0; }

PlanContest::Step PlanContest::record(bool byChallenger, uint64_t time, uint64_t items) {
  const Run run{byChallenger, static_cast<double>(std::max<uint64_t>(time, 1)), static_cast<double>(items)};
  if (phase_ == Phase::Saving && !isOver()) {
    debt_ -= run.time;
    if (++launchesSaved_ < kFewestLaunches || debt_ > 0) return Step::None;
    phase_ = Phase::Loading;
    return Step::LoadChallenger;
  }
  if (phase_ != Phase::Duel) return Step::None;
  const std::optional<Run> other = std::exchange(duel_.unpaired, run);
  if (++duel_.launches % 2 != 0 || other->byChallenger == byChallenger) return Step::None;
  const auto [challengers, bests] = byChallenger ? std::pair(run, *other) : std::pair(*other, run);
  if (duel_.launches == 2 && challengers.time < kWarmUpTime) return Step::None;
  const double ratio = challengers.time / challengers.items / (bests.time / bests.items);
  ++duel_.pairs;
  duel_.sum += std::log(ratio);
  duel_.squares += std::log(ratio) * std::log(ratio);
  duel_.lost += challengers.time - challengers.time / ratio;
  const std::optional<bool> won = verdict();
  return won ? end(*won) : Step::None;
}

std::optional<bool> PlanContest::verdict() const {
  const double mean = duel_.sum / duel_.pairs;
  if (duel_.pairs < kFewestPairs) return mean > std::log(kHopeless) ? std::optional(false) : std::nullopt;
  const double error = std::sqrt((duel_.squares / duel_.pairs - mean * mean + kNoise) / (duel_.pairs - 1));
  if (std::abs(mean) > kCertainty * error) return mean < 0;
  // A rival that cannot be much faster is not worth more launches.
  return duel_.pairs == kMostPairs || mean - kCertainty * error > std::log(0.9) ? std::optional(false) : std::nullopt;
}

PlanContest::Step PlanContest::end(bool challengerWon) {
  if (challengerWon) best_ = challenger();
  ++tried_;
  debt_ = static_cast<double>(patience_) + kRepayment * std::max(0.0, duel_.lost);
  phase_ = Phase::Saving;
  duel_ = {};
  return challengerWon ? Step::ChallengerWon : Step::ChallengerLost;
}

}  // namespace cl2cm::runtime
