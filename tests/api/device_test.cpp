// Sub-devices, and the small extensions.
#include <CL/cl_ext.h>

#include "tests/api/fixture.h"

namespace cl2cm::test {
namespace {

using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;

TEST_F(Api, SubDevicesShareAContext) {
  const cl_uint units = query<cl_uint>(clGetDeviceInfo, device.id(), CL_DEVICE_PARTITION_MAX_SUB_DEVICES);
  const cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0};
  cl_device_id parts[2];
  ASSERT_EQ(clCreateSubDevices(device.id(), halves, 2, parts, nullptr), units ? CL_SUCCESS : CL_INVALID_VALUE);
  if (units == 0) GTEST_SKIP() << "this device has no parts";
  const cl_device_partition_property tooMany[] = {CL_DEVICE_PARTITION_BY_COUNTS, units, 1, 0, 0};
  EXPECT_EQ(clCreateSubDevices(device.id(), tooMany, 0, nullptr, nullptr), CL_INVALID_DEVICE_PARTITION_COUNT);
  const cl_device_partition_property whole[] = {CL_DEVICE_PARTITION_EQUALLY, units, 0};
  EXPECT_EQ(clCreateSubDevices(device.id(), whole, 0, nullptr, nullptr), CL_DEVICE_PARTITION_FAILED);
  const cl_device_partition_property singly[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
  cl_uint count = 0;
  ASSERT_CL(clCreateSubDevices(device.id(), singly, 0, nullptr, &count));
  EXPECT_EQ(count, units);
  EXPECT_EQ(query<cl_device_id>(clGetDeviceInfo, parts[1], CL_DEVICE_PARENT_DEVICE), device.id());
  EXPECT_EQ(query<cl_uint>(clGetDeviceInfo, parts[1], CL_DEVICE_MAX_COMPUTE_UNITS), 1u);
  EXPECT_NE(query<Uuid>(clGetDeviceInfo, parts[0], CL_DEVICE_UUID_KHR),
            query<Uuid>(clGetDeviceInfo, parts[1], CL_DEVICE_UUID_KHR));

  const std::shared_ptr<_cl_context> both(clCreateContext(nullptr, 2, parts, nullptr, nullptr, nullptr),
                                          clReleaseContext);
  context = both.get();
  for (const cl_device_id part : parts) ASSERT_CL(clReleaseDevice(part));
  EXPECT_EQ(creationError(clCreateCommandQueue, context, device.id(), 0), CL_INVALID_DEVICE);
  // With one thread, no update is lost.
  const Program program = makeProgram("kernel void count(global volatile int* n) { if (!get_local_id(0)) ++*n; }");
  ASSERT_CL(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr));
  EXPECT_EQ(query<cl_uint>(clGetProgramInfo, program.get(), CL_PROGRAM_NUM_DEVICES), 2u);
  const Memory total(clCreateBuffer(context, 0, 4, nullptr, nullptr), clReleaseMemObject);
  const Kernel kernel = makeKernel(program, "count", {total});
  int counted = 0;
  for (const cl_device_id part : parts) {
    const Queue own(clCreateCommandQueue(context, part, 0, nullptr), clReleaseCommandQueue);
    EXPECT_EQ(query<cl_device_id>(clGetCommandQueueInfo, own.get(), CL_QUEUE_DEVICE), part);
    const size_t local = 64;
    queue = own.get();
    ASSERT_CL(launch(kernel, 1'000'000 * local, &local));
    ASSERT_CL(clEnqueueReadBuffer(queue, total.get(), CL_TRUE, 0, 4, &counted, 0, nullptr, nullptr));
  }
  EXPECT_EQ(counted, 2'000'000);
}

TEST_F(Api, SubGroupsExtensionComesWithIndependentProgress) {
  cl_bool progresses = CL_FALSE;
  ASSERT_CL(clGetDeviceInfo(device.id(), CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, sizeof progresses,
                            &progresses, nullptr));
  std::string extensions(8192, '\0');
  ASSERT_CL(clGetDeviceInfo(device.id(), CL_DEVICE_EXTENSIONS, extensions.size(), extensions.data(), nullptr));
  EXPECT_EQ(extensions.find("cl_khr_subgroups") != std::string::npos, progresses == CL_TRUE);
  EXPECT_NE(extensions.find("cl_intel_subgroups"), std::string::npos);
}

TEST_F(Api, SuggestedLocalSizeIsTheOneThatALaunchGets) {
  const Program program = device.build(R"(
    kernel void sizes(global int* out) { out[0] = get_local_size(0); out[1] = get_local_size(1); })");
  const Memory out = device.buffer(Ints(2));
  const size_t global[] = {6, 40};
  size_t local[2] = {};
  const auto suggest = [&](const Kernel& kernel) {
    return EXTENSION(clGetKernelSuggestedLocalWorkSizeKHR)(queue, kernel.get(), 2, nullptr, global, local);
  };
  EXPECT_EQ(suggest(makeKernel(program, "sizes")), CL_INVALID_KERNEL_ARGS);
  ASSERT_CL(suggest(makeKernel(program, "sizes", {out})));
  device.run(program, "sizes", {6, 40}, {}, {out});
  EXPECT_EQ(device.read<int>(out), Ints(local, local + 2));
}

}  // namespace
}  // namespace cl2cm::test
