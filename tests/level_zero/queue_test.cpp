// Queued launches, several GPUs, and what stays on a device.
#include <mutex>
#include <span>
#include <thread>

#include "tests/level_zero/fixture.h"

namespace cl2cm::test {
namespace {

// The handles last as long as the child.
cl_event enqueueAdd(cl_command_queue queue, cl_program program, cl_mem data, int amount, cl_event after = nullptr) {
  const std::shared_ptr<_cl_kernel> kernel(clCreateKernel(program, "add", nullptr), clReleaseKernel);
  clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), &data);
  clSetKernelArg(kernel.get(), 1, sizeof(cl_mem), &data);
  clSetKernelArg(kernel.get(), 2, sizeof amount, &amount);
  const size_t global = 100;
  cl_event event = nullptr;
  check(clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &global, nullptr, after ? 1 : 0,
                               after ? &after : nullptr, &event),
        "enqueue");
  return event;
}

// R for each launch that the device takes, and C for each that completes.
std::string launchInARow(const Device& device, const Program& program, cl_command_queue_properties flags) {
  static std::mutex mutex;
  static std::string order;
  const auto note = [](cl_event, cl_int status, void*) {
    const std::lock_guard lock(mutex);
    order += status == CL_RUNNING ? 'R' : 'C';
  };
  const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags | CL_QUEUE_PROFILING_ENABLE, 0};
  const cl_command_queue queue = clCreateCommandQueueWithProperties(device.context(), device.id(), properties, nullptr);
  const Memory data = device.buffer(ramp(100));
  device.run(program, "add", {100}, {}, {data, data, 1});
  std::vector<cl_event> events{clCreateUserEvent(device.context(), nullptr)};
  for (int i = 0; i < 5; ++i) {
    events.push_back(enqueueAdd(queue, program.get(), data.get(), 10, i == 0 || flags != 0 ? events.back() : nullptr));
    for (const cl_int status : {CL_RUNNING, CL_COMPLETE}) clSetEventCallback(events.back(), status, note, nullptr);
  }
  clSetUserEventStatus(events[0], CL_COMPLETE);
  std::unique_lock lock(mutex);
  for (; order.size() < 10; lock.lock()) {
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  std::vector<cl_ulong> times;
  for (const cl_event event : std::span(events).subspan(1)) {
    for (const cl_profiling_info name : {CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END})
      clGetEventProfilingInfo(event, name, sizeof(cl_ulong), &times.emplace_back(), nullptr);
  }
  cl_ulong now = 0;
  clGetHostTimer(device.id(), &now);
  return order + verdict(device.read<int>(data) == ramp(100, 51)) +
         verdict((flags != 0 || std::ranges::is_sorted(times)) && times[0] < times[1] && times.back() <= now);
}

TEST_F(LevelZeroDeathTest, LaunchesDoNotWaitForEachOther) {
  for (const cl_command_queue_properties flags : {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}) {
    const auto body = [&](const Device& device, const Program& program) {
      return launchInARow(device, program, flags);
    };
    EXPECT_EXIT(run("level-zero", "gpu=dg2", body), endsWell, "^RRRRRCCCCC ok ok\n$");
  }
}

TEST_F(LevelZeroDeathTest, LossOfTheGpuFailsAllThatIsQueued) {
  const auto body = [](const Device& device, const Program& program) {
    const Memory data = device.buffer(ramp(100));
    std::vector<cl_event> events{clCreateUserEvent(device.context(), nullptr)};
    for (int i = 0; i < 4; ++i) events.push_back(enqueueAdd(device.queue(), program.get(), data.get(), 1, events[0]));
    clSetUserEventStatus(events[0], CL_COMPLETE);
    std::string report = std::to_string(clFinish(device.queue())) + ":";
    for (const cl_event event : std::span(events).subspan(1)) {
      cl_int status = 1;
      clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
      report += " " + std::to_string(status);
    }
    return report;
  };
  EXPECT_EXIT(run("level-zero", "gpu=dg2,fail=Task:2", body), endsWell, "-5: 0 -5 -5 -5\n$");
}

// A fifth copy would fail. The four are the first upload and those that the host asks for.
TEST_F(LevelZeroDeathTest, DataStaysOnADiscreteGpu) {
  const auto body = [](const Device& device, const Program& program) {
    constexpr size_t kBytes = 400;
    const Memory first = device.buffer(ramp(100));
    const Memory second = device.buffer(Ints(100));
    const int seven = 7;
    Ints seen(3);
    device.run(program, "add", {100}, {}, {first, first, 1});
    clEnqueueCopyBuffer(device.queue(), first.get(), second.get(), 0, 0, kBytes, 0, nullptr, nullptr);
    clEnqueueFillBuffer(device.queue(), second.get(), &seven, 4, 8, 4, 0, nullptr, nullptr);
    clEnqueueWriteBuffer(device.queue(), second.get(), CL_TRUE, 12, 4, &seven, 0, nullptr, nullptr);
    device.run(program, "add", {100}, {}, {second, second, 1});
    check(clEnqueueReadBuffer(device.queue(), second.get(), CL_TRUE, 4, 12, seen.data(), 0, nullptr, nullptr), "read");
    return verdict(seen == Ints{3, 8, 8});
  };
  EXPECT_EXIT(run("level-zero", "gpu=dg2,fail=zeCommandListAppendMemoryCopy:5", body), endsWell, "^ ok\n$");
}

std::string useEveryGpu(const Device&, const Program&) {
  cl_device_id devices[4];
  cl_uint count = 0;
  check(clGetDeviceIDs(findPlatform(Driver::Cl2cm), CL_DEVICE_TYPE_GPU, 4, devices, &count), "clGetDeviceIDs");
  const cl_context context = clCreateContext(nullptr, count, devices, nullptr, nullptr, nullptr);
  const char* source =
      "kernel void add(global const int* in, global int* out, int n) { out[get_global_id(0)] = in[get_global_id(0)] * "
      "n + DIGIT; }";
  const cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  Ints values(100);
  const cl_mem data = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 400, values.data(), nullptr);
  std::vector<cl_command_queue> queues;
  std::string report;
  for (cl_uint i = 0; i < count; ++i) {
    char name[64] = "";
    clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof name, name, nullptr);
    report += std::strchr(name, '(');
    check(clBuildProgram(program, 1, devices + i, ("-DDIGIT=" + std::to_string(i + 1)).c_str(), nullptr, nullptr),
          "build");
    queues.push_back(clCreateCommandQueueWithProperties(context, devices[i], nullptr, nullptr));
  }
  cl_event last = nullptr;
  for (const int gpu : {0, 1, 2, 1, 0, 0, 2}) last = enqueueAdd(queues.at(gpu), program, data, 10, last);
  check(clEnqueueReadBuffer(queues[1], data, CL_TRUE, 0, 400, values.data(), 1, &last, nullptr), "read");
  return report + verdict(values == Ints(100, 1232113));
}

TEST_F(LevelZeroDeathTest, EachGpuIsADeviceAndMemoryMovesBetweenThem) {
  EXPECT_EXIT(run("level-zero", "gpu=tgllp,also=dg2,also=dg2", useEveryGpu), endsWell,
              "^.Xe-HPG..Xe-HPG..Gen12LP. ok\n$");
}

// Only the pages that the kernel touches take memory.
TEST_F(LevelZeroDeathTest, BufferPastFourGigabytes) {
  const auto body = [](const Device& device, const Program&) {
    constexpr size_t kBytes = size_t{5} << 30;
    auto* bytes = static_cast<uint8_t*>(clSVMAlloc(device.context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, kBytes, 0));
    device.run(
        device.build("kernel void k(global uchar* a) { a[(get_global_id(0) + 1 << 30) - 1] = 1 + get_global_id(0); }"),
        "k", {5}, {}, {device.buffer(bytes, kBytes, CL_MEM_USE_HOST_PTR)});
    std::string report;
    for (size_t part = 1; part <= 5; ++part) report += std::to_string(bytes[(part << 30) - 1]);
    return report;
  };
  EXPECT_EXIT(run("level-zero", "gpu=dg2", body), endsWell, "^12345\n$");
}

}  // namespace
}  // namespace cl2cm::test
