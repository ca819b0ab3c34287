#include <CL/cl_ext.h>

#include <thread>

#include "tests/api/fixture.h"

namespace cl2cm::test {
namespace {

class CommandBuffers : public Api {
 protected:
  using Buffer = std::shared_ptr<_cl_command_buffer_khr>;
  using Points = std::vector<cl_uint>;

  static Buffer create(cl_command_queue target) {
    return {EXTENSION(clCreateCommandBufferKHR)(1, &target, nullptr, nullptr), EXTENSION(clReleaseCommandBufferKHR)};
  }
  // The headers may be older than the revision that these calls follow.
  template <typename... Arguments>
  cl_int record(const char* name, const Buffer& commands, const Points& after, Arguments... arguments) {
    using Function = cl_int(cl_command_buffer_khr, cl_command_queue, const cl_properties*, Arguments..., cl_uint,
                            const cl_uint*, cl_uint*, void*);
    return findExtension<Function>(name)(commands.get(), nullptr, nullptr, arguments..., after.size(),
                                         after.empty() ? nullptr : after.data(), &lastPoint, nullptr);
  }
  cl_int recordStep(const Buffer& commands, int digit, const Points& after = {}) {
    const size_t global = 100;
    const size_t* none = nullptr;
    const Kernel kernel = makeKernel(program, "append", {data, digit});
    return record("clCommandNDRangeKernelKHR", commands, after, kernel.get(), cl_uint{1}, none, &global, none);
  }
  static cl_int finalize(const Buffer& commands) { return EXTENSION(clFinalizeCommandBufferKHR)(commands.get()); }
  static cl_int enqueue(const Buffer& commands, cl_event after = nullptr, cl_event* done = nullptr) {
    return EXTENSION(clEnqueueCommandBufferKHR)(0, nullptr, commands.get(), after ? 1 : 0, after ? &after : nullptr,
                                                done);
  }

  Program program = device.build(
      "kernel void append(global int* a, int digit) { a += get_global_id(0); *a = *a * 10 % 1000000 + digit; }");
  Memory data = device.buffer(Ints(100));
  cl_uint lastPoint = 0;
};

TEST_F(CommandBuffers, RepeatWhatWasRecorded) {
  const Queue profiled = makeQueue(CL_QUEUE_PROFILING_ENABLE);
  const Buffer commands = create(profiled.get());
  const Memory copy = device.buffer(Ints(100));
  const int nine = 9;
  ASSERT_CL(recordStep(commands, 1));
  ASSERT_CL(record("clCommandFillBufferKHR", commands, {}, data.get(), &nine, sizeof nine, size_t{0}, size_t{4}));
  ASSERT_CL(recordStep(commands, 2));
  ASSERT_CL(record("clCommandCopyBufferKHR", commands, {}, data.get(), copy.get(), size_t{0}, size_t{4}, size_t{8}));
  EXPECT_EQ(enqueue(commands), CL_INVALID_OPERATION);
  EXPECT_EQ(recordStep(commands, 3, {lastPoint + 1}), CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
  ASSERT_CL(finalize(commands));
  EXPECT_EQ(recordStep(commands, 3), CL_INVALID_OPERATION);

  cl_event done = nullptr;
  ASSERT_CL(enqueue(commands));
  ASSERT_CL(enqueue(commands, nullptr, &done));
  const Event owned(done, clReleaseEvent);
  ASSERT_CL(clWaitForEvents(1, &done));
  Ints expected(100);
  expected[1] = 92;
  expected[2] = 1212;
  EXPECT_EQ(device.read<int>(copy), expected);
  EXPECT_EQ(query<cl_uint>(clGetEventInfo, done, CL_EVENT_COMMAND_TYPE), cl_uint{CL_COMMAND_COMMAND_BUFFER_KHR});
  const auto time = [&](cl_uint name) { return query<cl_ulong>(clGetEventProfilingInfo, done, name); };
  EXPECT_LE(time(CL_PROFILING_COMMAND_SUBMIT), time(CL_PROFILING_COMMAND_START));
  EXPECT_LT(time(CL_PROFILING_COMMAND_START), time(CL_PROFILING_COMMAND_END));
}

TEST_F(CommandBuffers, SyncPointsAndBarriersOrderAnOutOfOrderQueue) {
  const Queue unordered = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Buffer commands = create(unordered.get());
  ASSERT_CL(recordStep(commands, 1));
  ASSERT_CL(recordStep(commands, 2, {lastPoint}));
  ASSERT_CL(record("clCommandBarrierWithWaitListKHR", commands, {}));
  ASSERT_CL(recordStep(commands, 3));
  ASSERT_CL(finalize(commands));
  cl_event first = nullptr;
  ASSERT_CL(enqueue(commands, nullptr, &first));
  const Event owned(first, clReleaseEvent);
  ASSERT_CL(enqueue(commands, first));
  ASSERT_CL(clFinish(unordered.get()));
  EXPECT_EQ(device.read<int>(data), Ints(100, 123123));
}

TEST_F(CommandBuffers, NothingRunsAfterAFailedEventOrComesBetweenTheCommands) {
  const Buffer commands = create(queue);
  for (const int digit : {1, 2, 3}) ASSERT_CL(recordStep(commands, digit));
  ASSERT_CL(finalize(commands));
  const Event failing = makeUserEvent();
  ASSERT_CL(enqueue(commands, failing.get()));
  ASSERT_CL(clSetUserEventStatus(failing.get(), -1));
  EXPECT_EQ(device.read<int>(data), Ints(100));

  const auto repeat = [&] {
    for (int i = 0; i < 20; ++i) EXPECT_EQ(enqueue(commands), CL_SUCCESS);
  };
  std::thread other(repeat);
  repeat();
  other.join();
  EXPECT_EQ(device.read<int>(data), Ints(100, 123123));
}

}  // namespace
}  // namespace cl2cm::test
