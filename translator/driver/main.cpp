// cl2cm-compiler: the only program of cl2cm that holds Clang and LLVM.
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <optional>
#include <string_view>

#include "translator/driver/program.h"
#include "translator/driver/subcommands.h"
#include "translator/driver/watchdog.h"

// jemalloc reads its options here. The helper lives as long as its host, and gives free pages back while it is idle.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] const char* const malloc_conf =
    "narenas:1,background_thread:true,dirty_decay_ms:1000";

namespace cl2cm::driver {
namespace {

// Clang and the passes recurse as deeply as the source nests. Only the pages in use cost memory.
constexpr size_t kStackBytes = size_t{512} << 20;
constexpr std::chrono::seconds kCommandTimeLimit{600};

struct Subcommand {
  const char* name;
  int (*run)(int, char**);
  const char* summary;
};

constexpr std::array kSubcommands{
    Subcommand{"serve", serve, "answer the runtime's requests on standard input and output"},
    Subcommand{"survey", answerSurvey, "answer the tools' questions about kernels, on a socket"},
    Subcommand{"translate", translate, "translate OpenCL C to CM"},
    Subcommand{"compile", compile, "compile kernels to a CPU library or a GPU binary"},
    Subcommand{"inspect", inspect, "print a kernel at a stage of its way to CPU code"},
};

struct Invocation {
  const Subcommand* subcommand;
  int argc;
  char** argv;
  int status = 1;
};

void* invoke(void* argument) {
  auto& invocation = *static_cast<Invocation*>(argument);
  std::optional<Watchdog> watchdog;
  if (invocation.subcommand->run != serve) {  // which watches each request instead
    watchdog.emplace(kCommandTimeLimit, [](const std::string& why) { std::fputs(why.c_str(), stderr); });
  }
  try {
    invocation.status = invocation.subcommand->run(invocation.argc, invocation.argv);
  } catch (const std::exception& error) {
    std::fputs(describeFailure(error).c_str(), stderr);
  }
  return nullptr;
}

int runOnLargeStack(Invocation invocation) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, invoke, &invocation) == 0) {
    pthread_join(thread, nullptr);
  } else {
    invoke(&invocation);
  }
  pthread_attr_destroy(&attributes);
  return invocation.status;
}

}  // namespace
}  // namespace cl2cm::driver

int main(int argc, char** argv) {
  using namespace cl2cm::driver;
  for (const Subcommand& subcommand : kSubcommands) {
    if (argc > 1 && std::string_view(argv[1]) == subcommand.name)
      return runOnLargeStack({&subcommand, argc - 1, argv + 1});
  }
  std::fputs("usage: cl2cm-compiler SUBCOMMAND [ARGUMENTS]\n", stderr);
  for (const Subcommand& subcommand : kSubcommands)
    std::fprintf(stderr, "  %-10s %s\n", subcommand.name, subcommand.summary);
  return 2;
}
