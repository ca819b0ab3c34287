#include "common/variants/plan_contest.h"

#include <gtest/gtest.h>

#include <functional>
#include <random>

namespace cl2cm::runtime {
namespace {

constexpr uint64_t kPatience = 30'000'000;
constexpr double kLaunchTime = 1e6;

// Runs launches until the contest ends, and gives their whole time.
double play(PlanContest& contest, unsigned launches,
            const std::function<double(unsigned plan, unsigned launch)>& timeOf) {
  double total = 0;
  for (unsigned launch = 0; launch < launches; ++launch) {
    const bool byChallenger = contest.isChallengersTurn();
    const double time = kLaunchTime * timeOf(byChallenger ? contest.challenger() : contest.best(), launch);
    total += time;
    if (contest.record(byChallenger, static_cast<uint64_t>(time), 1000) == PlanContest::Step::LoadChallenger)
      contest.admit();
  }
  return total;
}

TEST(PlanContest, FindsTheFastestPlanThroughNoise) {
  constexpr double kTimes[] = {1, 1.4, 0.6, 0.9};
  unsigned found = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    PlanContest contest(3, kPatience, "");
    play(contest, 1000, [&](unsigned plan, unsigned) { return kTimes[plan] * (1 + random() % 30 / 100.0); });
    EXPECT_TRUE(contest.isOver());
    found += contest.best() == 2 ? 1 : 0;
  }
  EXPECT_EQ(found, 100U);
}

TEST(PlanContest, IsNotFooledByAHostThatAlternatesItsLaunches) {
  for (unsigned period = 2; period <= 8; ++period) {
    PlanContest contest(2, kPatience, "");
    play(contest, 1000,
         [&](unsigned plan, unsigned launch) { return (plan == 0 ? 1 : 1.3) * (launch % period == 0 ? 6 : 1); });
    EXPECT_EQ(contest.best(), 0U) << period;
  }
}

TEST(PlanContest, LeavesAKernelAloneUntilItsPatienceIsSpent) {
  PlanContest contest(2, kPatience, "");
  play(contest, 29, [](unsigned, unsigned) { return 1; });
  EXPECT_FALSE(contest.isChallengersTurn());
  EXPECT_EQ(contest.record(false, 1'000'000, 1000), PlanContest::Step::LoadChallenger);
}

TEST(PlanContest, LosesLittleToSlowRivalsOfALongKernel) {
  PlanContest contest(4, kPatience, "");
  const double total = play(contest, 40, [](unsigned plan, unsigned) { return plan == 0 ? 1000 : 5000; });
  EXPECT_LT(total, 1.35 * 40 * 1000 * kLaunchTime);
}

TEST(PlanContest, GoesOnFromItsNote) {
  PlanContest first(2, kPatience, "");
  play(first, 45, [](unsigned plan, unsigned) { return plan == 1 ? 0.5 : 1; });
  const PlanContest second(2, kPatience, first.note());
  EXPECT_EQ(second.best(), 1U);
  EXPECT_EQ(second.challenger(), 2U);
  for (const char* damaged : {"3 of 3", "2 of 1", "-1 of 1", "x"})
    EXPECT_EQ(PlanContest(2, kPatience, damaged).note(), "0 of 0");
}

TEST(PlanContest, SkipsARivalThatDoesNotLoad) {
  PlanContest contest(1, 0, "");
  while (contest.record(false, 1000, 1) != PlanContest::Step::LoadChallenger) continue;
  contest.forfeit();
  EXPECT_TRUE(contest.isOver());
  EXPECT_EQ(contest.best(), 0U);
}

}  // namespace
}  // namespace cl2cm::runtime
