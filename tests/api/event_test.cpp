#include <algorithm>
#include <chrono>
#include <future>
#include <random>
#include <thread>

#include "tests/api/fixture.h"

namespace cl2cm::test {
namespace {

using namespace std::chrono_literals;

cl_int statusOf(const Event& event) {
  return query<cl_int>(clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
}

cl_int wait(const Event& event) {
  const cl_event handle = event.get();
  return clWaitForEvents(1, &handle);
}

Event fill(cl_command_queue queue, const Memory& buffer, int value, const Event& after = nullptr) {
  const cl_event input = after.get();
  cl_event event = nullptr;
  check(clEnqueueFillBuffer(queue, buffer.get(), &value, 4, 0, 4, after ? 1 : 0, after ? &input : nullptr, &event),
        "fill");
  return {event, clReleaseEvent};
}

std::future<cl_int> whenReached(const Event& event, cl_int status) {
  auto* promise = new std::promise<cl_int>;
  std::future<cl_int> future = promise->get_future();
  const auto callback = [](cl_event, cl_int reached, void* data) {
    std::unique_ptr<std::promise<cl_int>>(static_cast<std::promise<cl_int>*>(data))->set_value(reached);
  };
  check(clSetEventCallback(event.get(), status, callback, promise), "clSetEventCallback");
  return future;
}

TEST_F(Api, CommandsRunWithoutAWaitOrFlush) {
  const Memory buffer = device.buffer(Ints(1));
  for (const auto pause : {0ms, 100ms}) {
    std::this_thread::sleep_for(pause);
    EXPECT_EQ(whenReached(fill(queue, buffer, 1), CL_COMPLETE).wait_for(60s), std::future_status::ready);
  }
}

// The two fills may still run at the same time, so a few rounds can end either way.
TEST_F(Api, WaitDoesNotOvertakeAnotherQueueOnTheSameMemory) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "this host races on purpose";
#endif
  const Memory buffer = device.buffer(Ints(1));
  const Queue other = makeQueue(0);
  int inOrder = 0;
  for (int round = 0; round < 100; ++round) {
    fill(other.get(), buffer, 1);
    ASSERT_CL(wait(fill(queue, buffer, 2)));
    ASSERT_CL(clFinish(other.get()));
    inOrder += device.read<int>(buffer) == Ints{2};
  }
  EXPECT_GT(inOrder, 80);
}

TEST_F(Api, UserEventHoldsBackQueuesInOrder) {
  const Memory buffer = device.buffer(Ints(1));
  const Queue other = makeQueue(0);
  const Event gate = makeUserEvent();
  fill(other.get(), buffer, 1, gate);
  const Event second = fill(other.get(), buffer, 2);
  const Event third = fill(queue, buffer, 3, second);
  auto running = whenReached(third, CL_RUNNING);
  ASSERT_CL(clFlush(other.get()));
  EXPECT_EQ(running.wait_for(10ms), std::future_status::timeout);
  EXPECT_EQ(statusOf(second), CL_SUBMITTED);

  const std::jthread opener([&] { clSetUserEventStatus(gate.get(), CL_COMPLETE); });
  EXPECT_EQ(device.read<int>(buffer), Ints{3});
  EXPECT_EQ(running.get(), CL_RUNNING);
  EXPECT_EQ(clSetUserEventStatus(gate.get(), CL_COMPLETE), CL_INVALID_OPERATION);
}

TEST_F(Api, FailureReachesDependentsAndTheirCallbacks) {
  const Memory buffer = device.buffer(Ints{9});
  const Event gate = makeUserEvent();
  const Event last = fill(queue, buffer, 2, fill(queue, buffer, 1, gate));
  auto done = whenReached(last, CL_COMPLETE);
  ASSERT_CL(clSetUserEventStatus(gate.get(), -1));
  EXPECT_EQ(wait(last), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_LT(done.get(), 0);
  EXPECT_EQ(device.read<int>(buffer), Ints{9});
}

TEST_F(Api, OutOfOrderQueueOvertakesUpToABarrier) {
  const Memory buffer = device.buffer(Ints(1));
  const Queue loose = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Event gate = makeUserEvent();
  fill(loose.get(), buffer, 1, gate);
  ASSERT_CL(wait(fill(loose.get(), buffer, 2)));
  ASSERT_CL(clEnqueueBarrierWithWaitList(loose.get(), 0, nullptr, nullptr));
  auto last = whenReached(fill(loose.get(), buffer, 3), CL_COMPLETE);
  EXPECT_EQ(last.wait_for(10ms), std::future_status::timeout);
  EXPECT_EQ(device.read<int>(buffer), Ints{2});
  ASSERT_CL(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  ASSERT_CL(clFinish(loose.get()));
  EXPECT_EQ(device.read<int>(buffer), Ints{3});
}

TEST_F(Api, LongQueueBehindAUserEventDoesNotBlockTheHost) {
  const Memory buffer = device.buffer(Ints(1));
  const Event gate = makeUserEvent();
  Event last = gate;
  for (int i = 1; i <= 10'000; ++i) last = fill(queue, buffer, i, last);
  ASSERT_CL(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  EXPECT_EQ(device.read<int>(buffer), Ints{10'000});
}

TEST_F(Api, CallbackMayEnqueueWaitAndRelease) {
  struct State {
    const Device& device;
    Memory buffer;
    std::promise<Ints> result;
  } state{device, device.buffer(Ints(1))};
  const Event gate = makeUserEvent();
  const Event first = fill(queue, state.buffer, 1, gate);
  clRetainEvent(first.get());
  const auto callback = [](cl_event event, cl_int, void* data) {
    State& state = *static_cast<State*>(data);
    clReleaseEvent(event);
    fill(state.device.queue(), state.buffer, 2);
    std::promise<Ints>(std::move(state.result)).set_value(state.device.read<int>(state.buffer));
  };
  std::future<Ints> result = state.result.get_future();
  ASSERT_CL(clSetEventCallback(first.get(), CL_COMPLETE, callback, &state));
  ASSERT_CL(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  EXPECT_EQ(result.get(), Ints{2});
}

TEST_F(Api, ProfilingTimesAreOrdered) {
  const Memory buffer = device.buffer(Ints(1));
  const Queue timed = makeQueue(CL_QUEUE_PROFILING_ENABLE);
  cl_ulong previous = 0;
  ASSERT_CL(clGetHostTimer(device.id(), &previous));
  const Event event = fill(timed.get(), buffer, 1);
  ASSERT_CL(wait(event));
  for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; ++name) {
    const auto time = query<cl_ulong>(clGetEventProfilingInfo, event.get(), name);
    EXPECT_GE(time, std::exchange(previous, time));
  }
  const Event untimed = fill(makeQueue(0).get(), buffer, 1);
  ASSERT_CL(wait(untimed));
  EXPECT_EQ(clGetEventProfilingInfo(untimed.get(), CL_PROFILING_COMMAND_END, 8, &previous, nullptr),
            CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST_F(Api, ManyThreadsShareOneContext) {
  constexpr int kThreads = 16;
  constexpr int kRounds = 200;
  constexpr size_t kItems = 20'000;
  const Program program = device.build(kAddSource);
  const Memory shared = device.buffer(Ints(kItems));
  std::vector<std::jthread> threads;
  for (int t = 0; t < kThreads; ++t) {
    threads.emplace_back([&, t] {
      const Queue own = makeQueue(0);
      const Memory mine = device.buffer(Ints(kItems));
      const Kernel onShared = makeKernel(program, "add", {shared, 1});
      const Kernel onMine = makeKernel(device.build(kAddSource), "add", {mine, t});
      for (int round = 0; round < kRounds; ++round) {
        EXPECT_EQ(launch(onShared, kItems), CL_SUCCESS);
        EXPECT_EQ(clEnqueueNDRangeKernel(own.get(), onMine.get(), 1, nullptr, &kItems, nullptr, 0, nullptr, nullptr),
                  CL_SUCCESS);
        if (round % 7 == t) clFinish(round % 2 ? queue : own.get());
      }
      clFinish(own.get());
      EXPECT_TRUE(device.read<int>(mine) == Ints(kItems, t * kRounds));
    });
  }
  threads.clear();
  EXPECT_TRUE(device.read<int>(shared) == Ints(kItems, kThreads * kRounds));
}

TEST_F(Api, LongOutOfOrderChainBehindAUserEventRunsInOrder) {
  const Memory buffer = device.buffer(Ints(1));
  const Queue loose = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Event gate = makeUserEvent();
  Event last = gate;
  for (int i = 1; i <= 80'000; ++i) {
    last = fill(loose.get(), buffer, i, last);
    if (i % 4 == 0) ASSERT_CL(clEnqueueMarkerWithWaitList(loose.get(), 0, nullptr, nullptr));
  }
  ASSERT_CL(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  ASSERT_CL(wait(last));
  EXPECT_EQ(device.read<int>(buffer), Ints{80'000});
}

constexpr const char* kSlowStep = R"(
  kernel void step(global uint* out, constant uint* in, int rounds) {
    uint value = *in;
    for (int i = 0; i < rounds; ++i) value = value * 3 + (value >> 7) + 1;
    *out = value;
  })";

TEST_F(Api, CommandsThatMayOverlapKeepTheirResults) {
  constexpr size_t kParts = 8;
  constexpr size_t kPartInts = 32'768;
  constexpr int kRounds = 20'000;
  // With profiling, nothing would overlap.
  const Queue untimed = makeQueue(0);
  queue = untimed.get();
  const Program program = device.build(kSlowStep);
  Ints expected = iota(kParts * kPartInts);
  const Memory whole = device.buffer(expected);
  Ints staged(kPartInts, 7);
  Ints expectedStaged = staged;
  std::vector<Memory> parts;
  for (size_t i = 0; i < kParts; ++i) parts.push_back(subBuffer(whole, i * kPartInts * 4, kPartInts * 4));
  const Event gate = makeUserEvent();
  const cl_event handle = gate.get();
  ASSERT_CL(clEnqueueBarrierWithWaitList(queue, 1, &handle, nullptr));
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    const size_t to = random() % kParts;
    const size_t from = random() % kParts;
    int* target = &expected[to * kPartInts];
    const int* source = &expected[from * kPartInts];
    if (const unsigned kind = random() % 6; kind == 0) {
      ASSERT_CL(clEnqueueReadBuffer(queue, parts[from].get(), CL_FALSE, 0, kPartInts * 4, staged.data(), 0, nullptr,
                                    nullptr));
      std::copy_n(source, kPartInts, expectedStaged.begin());
    } else if (kind == 1) {
      ASSERT_CL(clEnqueueWriteBuffer(queue, whole.get(), CL_FALSE, to * kPartInts * 4, kPartInts * 4, staged.data(), 0,
                                     nullptr, nullptr));
      std::ranges::copy(expectedStaged, target);
    } else {
      ASSERT_CL(launch(makeKernel(program, "step", {parts[to], parts[from], kRounds}), 1));
      auto value = static_cast<cl_uint>(*source);
      for (int round = 0; round < kRounds; ++round) value = value * 3 + (value >> 7) + 1;
      *target = static_cast<int>(value);
    }
  }
  ASSERT_CL(clSetUserEventStatus(handle, CL_COMPLETE));
  ASSERT_CL(clFinish(queue));
  EXPECT_TRUE(device.read<int>(whole) == expected);
  EXPECT_TRUE(staged == expectedStaged);
}

TEST_F(Api, NarrowIndependentLaunchesOverlap) {
  if (query<cl_uint>(clGetDeviceInfo, device.id(), CL_DEVICE_MAX_COMPUTE_UNITS) < 2) GTEST_SKIP() << "one core";
  const Program program = device.build(kSlowStep);
  const Queue timed = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
  const Memory in = device.buffer(Ints(1));
  const Memory outs[] = {device.buffer(Ints(1)), device.buffer(Ints(1))};
  bool overlapped = false;
  // On a busy machine a helper may come too late.
  for (int attempt = 0; attempt < 500 && !overlapped; ++attempt) {
    const Event gate = makeUserEvent();
    const cl_event input = gate.get();
    cl_event events[2];
    for (int i = 0; i < 2; ++i) {
      ASSERT_CL(clEnqueueTask(timed.get(), makeKernel(program, "step", {outs[i], in, 5'000'000}).get(), 1, &input,
                              &events[i]));
    }
    auto done = whenReached({events[1], [](cl_event) {}}, CL_COMPLETE);
    ASSERT_CL(clSetUserEventStatus(input, CL_COMPLETE));
    ASSERT_EQ(done.get(), CL_COMPLETE);
    ASSERT_CL(clFinish(timed.get()));
    const auto time = [&](int i, cl_profiling_info name) {
      return query<cl_ulong>(clGetEventProfilingInfo, events[i], name);
    };
    overlapped = time(1, CL_PROFILING_COMMAND_START) < time(0, CL_PROFILING_COMMAND_END) &&
                 time(0, CL_PROFILING_COMMAND_START) < time(1, CL_PROFILING_COMMAND_END);
    for (const cl_event event : events) clReleaseEvent(event);
  }
  EXPECT_TRUE(overlapped);
}

}  // namespace
}  // namespace cl2cm::test
