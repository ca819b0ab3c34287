#include "runtime_shim/selection/trial.h"

#include <fmt/format.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "common/contract/message_stream.h"
#include "common/system/installation.h"
#include "common/system/process.h"

namespace cl2cm::runtime {
namespace {

TrialResult awaitStep(const support::DetachedProcess& helper, const BackendModule& module, const char* step,
                      std::chrono::seconds timeLimit) {
  if (const std::optional<std::string> answer = receiveMessage(helper.channel.get(), timeLimit)) return {*answer};
  const bool hangs = errno == ETIMEDOUT;
  if (hangs) kill(-helper.id, SIGKILL);
  std::string why = fmt::format("the GPU's driver {} {}", hangs ? "hung" : "crashed", step);
  if (!module.vendorPackages.empty()) why += fmt::format("; install or repair {}", module.vendorPackages);
  return {why, true};
}

}  // namespace

TrialResult tryInHelper(const BackendModule& module, bool withSelfTest) {
  std::vector<std::string> command{support::installedPath("lib/cl2cm/cl2cm-probe"), std::string(module.name)};
  if (withSelfTest) command.emplace_back("self-test");
  try {
    const support::DetachedProcess helper = support::startDetachedProcess(command, false);
    const TrialResult opening = awaitStep(helper, module, "while it was opened", kOpeningTimeLimit);
    if (!opening.whyNot.empty() || !withSelfTest) return opening;
    return awaitStep(helper, module, "in the self-test", kSelfTestTimeLimit);
  } catch (const std::system_error& error) {
    return {error.what()};
  }
}

}  // namespace cl2cm::runtime
