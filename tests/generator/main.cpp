// Checks cl2cm on generated kernels. All OpenCL work happens in child processes, so a crash or a hang is one more
// fault.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <stdexcept>

#include "tests/generator/generator.h"
#include "tests/generator/printer.h"
#include "tests/generator/runner.h"
#include "tests/generator/shrinker.h"

namespace cl2cm::generator {
namespace {

using test::Driver;

constexpr const char* kUsage =
    "usage: check_generated print SEED\n"
    "       check_generated shrink SEED\n"
    "       check_generated cl2cm|pocl|oclgrind FIRST_SEED COUNT\n";

const std::map<std::string, Driver> kDrivers{
    {"cl2cm", Driver::Cl2cm}, {"pocl", Driver::Pocl}, {"oclgrind", Driver::Oclgrind}};

constexpr unsigned kSecondsPerKernel = 120;
constexpr unsigned kShrinkAttempts = 300;

// Runs of seeds take turns with these gang shapes, unless CL2CM_GANG is set. An empty one is the compiler's choice.
constexpr const char* kGangs[] = {"", "8", "1", "32", "", "16x4", "", "16", "", "8x2"};
constexpr uint64_t kSeedsPerGang = 10;

const char* gangFor(uint64_t seed) {
  const char* chosen = std::getenv("CL2CM_GANG");
  return chosen ? chosen : kGangs[seed / kSeedsPerGang % std::size(kGangs)];
}

// Lies in memory that a child shares with its parent.
struct Progress {
  uint64_t seed;
  char fault[4096];
};

// Checks the programs of seeds [progress.seed, end) and stops at the first fault, which it returns.
std::string checkInChild(Driver driver, Progress& progress, uint64_t end,
                         const std::function<Program(uint64_t)>& make) {
  progress.fault[0] = '\0';
  std::fflush(stdout);
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("cannot fork");
  if (child == 0) {
    if (*gangFor(progress.seed)) setenv("CL2CM_GANG", gangFor(progress.seed), 1);
    // Oclgrind misreads some optimised code.
    setenv("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable", 1);
    test::loadDrivers({driver});
    const test::Device device(driver);
    for (; progress.seed < end; ++progress.seed) {
      alarm(kSecondsPerKernel);
      if (std::snprintf(progress.fault, sizeof progress.fault, "%s",
                        runAndCompare(device, make(progress.seed)).c_str()))
        break;
    }
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status))
    return WTERMSIG(status) == SIGALRM ? "hang" : std::string("crash: ") + strsignal(WTERMSIG(status));
  return WEXITSTATUS(status) ? "exit status " + std::to_string(WEXITSTATUS(status)) : progress.fault;
}

int checkSeeds(Driver driver, Progress& progress, uint64_t first, uint64_t count) {
  uint64_t failed = 0;
  uint64_t skipped = 0;
  for (progress.seed = first; progress.seed < first + count;) {
    const uint64_t end = std::min(first + count, (progress.seed / kSeedsPerGang + 1) * kSeedsPerGang);
    const std::string fault = checkInChild(driver, progress, end, generate);
    if (fault.empty()) continue;
    std::printf("seed %lu, gang '%s': %s\n", progress.seed, gangFor(progress.seed), fault.c_str());
    ++progress.seed;
    ++(fault == kUntranslatable ? skipped : failed);
  }
  std::printf("%lu kernels, %lu failed\n", count - skipped, failed);
  return failed != 0 || skipped == count;
}

// Prints the smallest kernel found that has the same kind of fault, and what each implementation makes of it.
int shrinkSeed(Progress& progress, uint64_t seed) {
  const auto faultOf = [&](Driver driver, const Program& program) {
    progress.seed = seed;
    return checkInChild(driver, progress, seed + 1, [&](uint64_t) { return program; });
  };
  Program program = generate(seed);
  const std::string fault = faultOf(Driver::Cl2cm, program);
  if (fault.empty()) return std::puts("this seed passes"), 0;

  const std::string kind = fault.substr(0, fault.find(' '));
  program = shrink(
      program, [&](const Program& smaller) { return faultOf(Driver::Cl2cm, smaller).starts_with(kind); },
      kShrinkAttempts);
  std::printf("%s// gang '%s'\n", print(program).c_str(), gangFor(seed));
  for (const auto& [name, driver] : kDrivers) {
    const std::string verdict = faultOf(driver, program);
    std::printf("// %s: %s\n", name.c_str(), verdict.empty() ? "agrees with the evaluator" : verdict.c_str());
  }
  return 1;
}

int run(const std::vector<std::string>& words) {
  void* shared = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::runtime_error("out of memory");
  Progress& progress = *static_cast<Progress*>(shared);
  test::usePrivateCaches();

  if (words.size() == 2 && words[0] == "print")
    return std::fputs(print(generate(std::stoull(words[1]))).c_str(), stdout) < 0;
  if (words.size() == 2 && words[0] == "shrink") return shrinkSeed(progress, std::stoull(words[1]));
  if (words.size() == 3 && kDrivers.contains(words[0])) {
    return checkSeeds(kDrivers.at(words[0]), progress, std::stoull(words[1]), std::stoull(words[2]));
  }
  std::fputs(kUsage, stderr);
  return 2;
}

}  // namespace
}  // namespace cl2cm::generator

int main(int argc, char** argv) {
  try {
    return cl2cm::generator::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "check_generated: %s\n", error.what());
    return 2;
  }
}
