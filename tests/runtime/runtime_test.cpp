// The parts of the runtime that need no device.
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <system_error>
#include <thread>

#include "common/contract/compiler_protocol.h"
#include "common/contract/serialization.h"
#include "common/system/files.h"
#include "common/system/hash.h"
#include "common/system/process.h"
#include "runtime_shim/core/disk_cache.h"
#include "runtime_shim/core/thread_pool.h"
#include "runtime_shim/core/transfer.h"

namespace cl2cm::runtime {
namespace {

using namespace std::chrono_literals;

// Its helpers never end.
ThreadPool& pool() {
  static auto* pool = new ThreadPool(5);
  return *pool;
}

TEST(ThreadPool, ConcurrentCallersCoverEachItemOnce) {
  const auto caller = [](float itemCost) {
    for (const size_t count : {1, 2, 3, 5, 64, 1000, 100'003}) {
      std::vector<int> visits(count);
      std::atomic<int> inUse[5] = {};
      pool().run(count, itemCost, [&](uint64_t begin, uint64_t end, unsigned thread) {
        EXPECT_EQ(inUse[thread]++, 0);
        for (uint64_t i = begin; i < end; ++i) ++visits[i];
        --inUse[thread];
      });
      EXPECT_EQ(static_cast<size_t>(std::ranges::count(visits, 1)), count);
    }
  };
  const std::jthread callers[] = {std::jthread(caller, 0.0f), std::jthread(caller, 1e6f), std::jthread(caller, 1e6f)};
}

TEST(ThreadPool, JobsStartJobsOnManyThreads) {
  static auto* const wide = new ThreadPool(70);
  std::vector<std::atomic<int>> visits(10 * 5000);
  for (int round = 0; round < 20; ++round) {
    wide->run(10, 1e6f, [&](uint64_t first, uint64_t last, unsigned) {
      for (uint64_t outer = first; outer < last; ++outer) {
        wide->run(5000, round % 2 ? 1e3f : 2.0f, [&](uint64_t begin, uint64_t end, unsigned thread) {
          EXPECT_LT(thread, 70u);
          for (uint64_t i = begin; i < end; ++i) ++visits[outer * 5000 + i];
        });
      }
    });
  }
  EXPECT_EQ(std::count(visits.begin(), visits.end(), 20), std::ssize(visits));
}

TEST(Transfer, BigBoxesKeepTheirPadding) {
  const Extent extent{40'002, 7, 3};
  const size_t rowPitch = 40'010;
  const size_t slicePitch = 8 * rowPitch;
  std::vector<std::byte> dense(extent[0] * 21);
  std::vector<std::byte> padded(3 * slicePitch);
  const std::byte pattern[] = {std::byte{1}, std::byte{2}};
  fillBox(pool(), {dense.data(), extent[0], 7 * extent[0]}, extent, pattern);
  copyBox(pool(), {padded.data(), rowPitch, slicePitch}, {dense.data(), extent[0], 7 * extent[0]}, extent);
  for (size_t i = 0; i < padded.size(); ++i) {
    const bool inside = i % rowPitch < extent[0] && i % slicePitch / rowPitch < extent[1];
    ASSERT_EQ(padded[i], inside ? pattern[i % 2] : std::byte{0}) << i;
  }
}

class Cache : public testing::Test {
 protected:
  static std::string key(int number) { return support::hashHex({std::to_string(number)}); }
  std::string entry(int number) const { return folder.file("cache/" + key(number) + ".cl2cm"); }

  support::TempDirectory folder;
  DiskCache cache{folder.file("cache"), 1 << 20};
};

TEST_F(Cache, EntryUnderAnotherKeyOrDamagedIsAMiss) {
  cache.store(key(1), "value");
  EXPECT_EQ(cache.load(key(1)), "value");
  const std::string bytes = *support::readFile(entry(1));
  support::writeFileAtomically(entry(2), bytes, 0600);
  EXPECT_EQ(cache.load(key(2)), std::nullopt);
  for (const std::string& damaged : {std::string(), bytes.substr(1), "V" + bytes.substr(1)}) {
    support::writeFileAtomically(entry(1), damaged, 0600);
    EXPECT_EQ(cache.load(key(1)), std::nullopt);
  }
}

TEST_F(Cache, IsPrivateAndDistrustsWhatOthersCanWrite) {
  cache.store(key(1), "value");
  for (const std::string& path : {entry(1), folder.file("cache")}) {
    struct stat status{};
    ASSERT_EQ(stat(path.c_str(), &status), 0);
    EXPECT_EQ(status.st_mode & 077, 0u);
    chmod(path.c_str(), 0777);
    EXPECT_EQ(cache.load(key(1)), std::nullopt);
    chmod(path.c_str(), status.st_mode);
    EXPECT_EQ(cache.load(key(1)), "value");
  }
}

TEST_F(Cache, StaysUnderItsLimitAndSparesOtherFiles) {
  cache.store(key(0), "");
  support::writeFileAtomically(folder.file("cache/notes.txt"), "mine");
  for (int i = 1; i <= 200; ++i) cache.store(key(i), std::string(20'000, 'x'));
  int kept = 0;
  for (int i = 1; i <= 200; ++i) kept += support::fileExists(entry(i));
  EXPECT_LE(kept * 20'000, 1 << 20);
  EXPECT_GE(kept * 20'000, 1 << 19);
  EXPECT_TRUE(cache.load(key(200)));
  EXPECT_EQ(support::readFile(folder.file("cache/notes.txt")), "mine");
}

TEST_F(Cache, EntryThatCannotBeWrittenWholeIsSkipped) {
  rlimit saved{};
  getrlimit(RLIMIT_FSIZE, &saved);
  const rlimit small{1000, saved.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  cache.store(key(1), std::string(2000, 'x'));
  setrlimit(RLIMIT_FSIZE, &saved);
  EXPECT_EQ(cache.load(key(1)), std::nullopt);
}

TEST(Serialization, KeepsEveryByteAndField) {
  const std::string source("\xff\xfe\0a", 4);
  EXPECT_EQ(decode<SourceUnit>(encode(SourceUnit{source})).source, source);
  const Specialization specialization{{2, 3, 4}, {8, 1}, true, true, {{1, 2, 3, 4, 5, -6}, {}}};
  EXPECT_EQ(decode<Specialization>(encode(specialization)), specialization);
  EXPECT_EQ(fromJson<Specialization>(toJson(specialization)), specialization);
}

TEST(Serialization, RefusesMalformedInput) {
  for (const std::string& bytes : {std::string(), std::string(1'000'000, '\x81'), std::string(1'000'000, '\x7f'),
                                   std::string("\xa1\x65units\x01")}) {
    EXPECT_THROW(decode<BuildRequest>(bytes), DecodeError);
  }
}

TEST(Process, ReportsOutputStatusAndTimeLimit) {
  const auto result = support::runProcess({"sh", "-c", "echo $A; echo err >&2; exit 3"}, {.environment = {"A=out"}});
  EXPECT_EQ(result.output, "out\n");
  EXPECT_EQ(result.errors, "err\n");
  EXPECT_EQ(result.exitCode, 3);
  EXPECT_TRUE(support::runProcess({"sh", "-c", "sleep 100 & sleep 100"}, {.timeLimit = 50ms}).timedOut);
  EXPECT_THROW(support::runProcess({"/no/such/program"}), std::system_error);
}

TEST(Process, EndsAChildThatAllocatesWithoutEnd) {
  const auto result = support::runProcess({"tail", "/dev/zero"}, {.timeLimit = 5s, .memoryLimit = 32 << 20});
  EXPECT_EQ(result.describe(), "passed its memory limit");
}

}  // namespace
}  // namespace cl2cm::runtime
