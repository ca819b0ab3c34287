#include "common/system/settings.h"
#include "tools/observers/observers.h"
#include "tools/tally/tally.h"

namespace cl2cm::observers {
namespace {

class LaunchCounter : public Observer {
 public:
  explicit LaunchCounter(session::Tally::Mapping tally) : tally_(std::move(tally)) {}

  void deviceReady(const ObservedDevice& device) override { tally_->setBackend(device.backend, device.note); }
  void programBuilt(const BuiltProgram& program, Interval) override {
    tally_->countBuild(program.result.status == BuildStatus::Success);
  }
  void enqueued(const CommandRecord& command, uint64_t) override {
    if (command.launch) tally_->countLaunch(command.launch->program->key, command.launch->signature->name);
  }
  void completed(const CommandRecord& command, Interval, cl_int status) override {
    if (command.launch && status != CL_SUCCESS) tally_->countFailure();
  }

 private:
  session::Tally::Mapping tally_;
};

}  // namespace

std::unique_ptr<Observer> createLaunchCounter() {
  const std::string directory = support::setting(support::Setting::Session);
  session::Tally::Mapping tally = directory.empty() ? nullptr : session::Tally::open(directory);
  return tally ? std::make_unique<LaunchCounter>(std::move(tally)) : nullptr;
}

}  // namespace cl2cm::observers
