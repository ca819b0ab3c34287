#include "runtime_shim/core/rival_plans.h"

#include <atomic>

#include "common/contract/serialization.h"
#include "common/system/settings.h"
#include "common/variants/plan_contest.h"
#include "runtime_shim/core/failure.h"
#include "runtime_shim/core/fork_safety.h"

namespace cl2cm::runtime {
namespace {

using Step = PlanContest::Step;

// A background job may keep this after its variant has gone.
struct Plans {
  Backend& backend;
  Services& services;
  const std::shared_ptr<const BuiltProgram> program;
  const KernelSignature& kernel;
  const Specialization specialization;
  const std::string topic;
  PlanContest contest;
  std::vector<std::unique_ptr<Variant>> loaded;  // by plan; losers stay, as a launch may still be running one

  std::unique_ptr<Variant> tryToLoad(unsigned rival, bool mayCompile) const {
    std::unique_ptr<Variant> code;
    catchFailure([&] { code = backend.loadRival(*program, kernel, specialization, rival, mayCompile); });
    return code;
  }

  void loadChallenger(unsigned rival) {
    std::unique_ptr<Variant> code = tryToLoad(rival, true);
    const std::lock_guard lock(globalMutex(GlobalLock::ObjectState));
    code ? contest.admit() : contest.forfeit();
    loaded[rival] = std::move(code);
  }
};

class ContestedVariant final : public Variant {
 public:
  explicit ContestedVariant(std::shared_ptr<Plans> plans)
      : plans_(std::move(plans)), best_(plans_->loaded[plans_->contest.best()].get()) {}

  std::optional<uint64_t> run(const Launch& launch) override {
    if (isOver_) return best_.load()->run(launch);
    PlanContest& contest = plans_->contest;
    std::unique_lock lock(globalMutex(GlobalLock::ObjectState));
    const bool byChallenger = contest.isChallengersTurn();
    const unsigned challenger = contest.challenger();
    Variant& code = byChallenger ? *plans_->loaded[challenger] : *best_.load();
    lock.unlock();
    const uint64_t start = now();
    const std::optional<uint64_t> duration = code.run(launch);
    const uint64_t time = duration.value_or(now() - start);

    lock.lock();
    // A launch on another thread may have ended this duel.
    if (contest.challenger() != challenger) return duration;
    const Step step =
        contest.record(byChallenger, time, launch.globalSize[0] * launch.globalSize[1] * launch.globalSize[2]);
    best_ = plans_->loaded[contest.best()].get();
    isOver_ = contest.isOver();
    if (step == Step::None) return duration;
    const std::string note = contest.note();
    lock.unlock();
    if (step != Step::LoadChallenger) {
      plans_->services.remember(plans_->topic, note);
      return duration;
    }
    plans_->services.startWhenIdle([weak = std::weak_ptr(plans_), challenger] {
      if (const std::shared_ptr<Plans> plans = weak.lock()) plans->loadChallenger(challenger);
    });
    return duration;
  }

  std::optional<Demand> demand(const Launch& launch) const override { return best_.load()->demand(launch); }
  unsigned rival() const override { return best_.load()->rival(); }

 private:
  const std::shared_ptr<Plans> plans_;
  std::atomic<Variant*> best_;
  std::atomic<bool> isOver_ = false;
};

}  // namespace

std::unique_ptr<Variant> withRivalPlans(std::unique_ptr<Variant> first, Backend& backend, Services& services,
                                        std::shared_ptr<const BuiltProgram> program, const KernelSignature& kernel,
                                        const Specialization& specialization) {
  const Rivals rivals = first->rivals();
  if (rivals.count == 0 || forcedRival()) return first;
  const std::string topic = "plan " + support::setting(support::Setting::CpuLevel) + " " +
                            support::setting(support::Setting::Gang) +
                            encode(VariantRequest{program->key, "", kernel.name, specialization});
  const PlanContest earlier(rivals.count, rivals.patience, services.recall(topic).value_or(""));
  auto plans = std::make_shared<Plans>(backend, services, std::move(program), kernel, specialization, topic, earlier);
  plans->loaded.resize(rivals.count + 1);
  plans->loaded[0] = std::move(first);
  if (earlier.best() != 0) plans->loaded[earlier.best()] = plans->tryToLoad(earlier.best(), false);
  // The cache may have dropped the winner.
  if (!plans->loaded[earlier.best()]) plans->contest = PlanContest(rivals.count, rivals.patience, "");
  if (plans->contest.isOver()) return std::move(plans->loaded[plans->contest.best()]);
  // An earlier process may have ended between compiling a rival and timing it.
  const unsigned challenger = plans->contest.challenger();
  if ((plans->loaded[challenger] = plans->tryToLoad(challenger, false))) plans->contest.admit();
  return std::make_unique<ContestedVariant>(std::move(plans));
}

}  // namespace cl2cm::runtime
