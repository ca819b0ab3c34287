// cl2cm-probe: see runtime_shim/selection/trial.h.
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdlib>

#include "common/contract/cl_names.h"
#include "common/contract/message_stream.h"
#include "common/system/settings.h"
#include "runtime_shim/core/failure.h"
#include "runtime_shim/cpu_backend/cpu_backend.h"
#include "runtime_shim/probe/self_test.h"
#include "runtime_shim/selection/trial.h"

namespace cl2cm::runtime {
namespace {

std::string describeFailure() {
  const Error error = currentFailure();
  return error.message.empty() ? errorName(error.code) : error.message;
}

// Only a verdict is remembered. What keeps the test from running may be gone the next time.
std::string judge(CodeStore& code, Backend& device) {
  utsname system{};
  uname(&system);
  const std::string topic = "self-test " + device.info().identity + system.release;
  std::optional<std::string> verdict = code.recall(topic);
  try {
    if (!verdict) {
      ThreadPool pool(1);
      verdict = selfTest(code, device, *createCpuBackend(code, pool));
      code.remember(topic, *verdict);
    }
  } catch (...) {
    verdict = describeFailure();
  }
  return verdict->empty() ? "" : device.info().name + " failed the self-test: " + *verdict;
}

// The alarms end a process that hangs after its host has gone.
[[noreturn]] void probe(const char* name, bool withSelfTest) {
  const rlimit noCoreFile{};
  setrlimit(RLIMIT_CORE, &noCoreFile);
  // Nothing that the vendor's library prints may get in among the messages.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  // The self-test's kernels are not the host's.
  for (const auto setting : {support::Setting::Dump, support::Setting::CompilerDump, support::Setting::Override,
                             support::Setting::Libraries}) {
    unsetenv(support::settingName(setting));
  }
  Background background(1);
  CodeStore code({}, background);
  try {
    alarm(2 * kOpeningTimeLimit.count());
    const std::vector<Backend*> devices = loadBackends(name, code);
    sendMessage(STDIN_FILENO, "");
    alarm(2 * kSelfTestTimeLimit.count());
    std::string failure;
    for (Backend* device : devices) {
      if (withSelfTest && failure.empty()) failure = judge(code, *device);
    }
    if (withSelfTest) sendMessage(STDIN_FILENO, failure);
  } catch (...) {
    sendMessage(STDIN_FILENO, describeFailure());
  }
  _exit(0);
}

}  // namespace
}  // namespace cl2cm::runtime

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  cl2cm::runtime::probe(argv[1], argc > 2);
}
