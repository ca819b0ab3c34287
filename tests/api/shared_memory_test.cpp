// SVM and cl_intel_unified_shared_memory.
#include <CL/cl_ext.h>

#include <atomic>
#include <thread>

#include "tests/api/fixture.h"

namespace cl2cm::test {
namespace {

class SharedMemory : public Api {
 protected:
  void SetUp() override {
    if (capabilities != 0) return;
    EXPECT_EQ(clSVMAlloc(context, 0, 64, 0), nullptr);
    EXPECT_FALSE(device.hasExtension("cl_intel_unified_shared_memory"));
    GTEST_SKIP() << "this back end has no shared memory";
  }

  // The context frees it.
  template <typename T = int>
  T* allocate(size_t count, cl_svm_mem_flags flags = CL_MEM_SVM_FINE_GRAIN_BUFFER) const {
    return static_cast<T*>(clSVMAlloc(context, flags, count * sizeof(T), 0));
  }
  int* ramp(size_t count) const {
    int* values = allocate(count);
    std::iota(values, values + count, 0);
    return values;
  }
  static void point(const Kernel& kernel, const std::vector<const void*>& pointers) {
    for (cl_uint i = 0; i < pointers.size(); ++i) check(clSetKernelArgSVMPointer(kernel.get(), i, pointers[i]), "set");
  }
  void run(const Kernel& kernel, size_t global) const {
    check(launch(kernel, global), "launch");
    check(clFinish(queue), "clFinish");
  }

  cl_bitfield capabilities = query<cl_bitfield>(clGetDeviceInfo, device.id(), CL_DEVICE_SVM_CAPABILITIES);
};

TEST_F(SharedMemory, PointersIntoAnAllocationReachBothWays) {
  const Kernel mirror = makeKernel(device.build(R"(
    kernel void mirror(global int* out, global const int* end) { int i = get_global_id(0); out[i] = end[-1 - i]; }
  )"),
                                   "mirror");
  int* out = ramp(103);
  point(mirror, {out + 3, ramp(100) + 100});
  run(mirror, 100);
  Ints expected = iota(103);
  for (int i = 0; i < 100; ++i) expected[3 + i] = 99 - i;
  EXPECT_EQ(Ints(out, out + 103), expected);
}

TEST_F(SharedMemory, ArgumentsInOneAllocationOverlap) {
  const Kernel kernel = makeKernel(device.build(R"(
    kernel void k(global int* a, global int* b) {
      int i = get_global_id(0), before = a[i];
      b[i - 64] = 1000;
      a[i] += before;
    })"),
                                   "k");
  int* apart = ramp(64);
  point(kernel, {apart, ramp(128) + 64});
  run(kernel, 64);
  EXPECT_EQ(apart[7], 14);
  int* both = ramp(128);
  point(kernel, {both, both + 64});
  run(kernel, 64);
  EXPECT_EQ(Ints(both, both + 64), iota(64, 1000));
}

TEST_F(SharedMemory, KernelsFollowAndStorePointers) {
  struct Node {
    Node* next;
    int* value;
  };
  const Program program = device.build(R"(
    typedef struct Node { global struct Node* next; global int* value; } Node;
    kernel void link(global Node* nodes, global int* values) {
      int i = get_global_id(0);
      nodes[i].next = i % 5 ? nodes + i - 1 : 0;
      nodes[i].value = values + i;
    }
    kernel void sum(global Node* nodes, global int* sums) {
      int sum = 0;
      for (global Node* node = nodes + get_global_id(0); node; node = node->next) sum += *node->value;
      sums[get_global_id(0)] = sum;
    }
    kernel void capture(Node node) { atomic_add(node.value + get_global_id(0) % 2, 2); })",
                                       "-cl-std=CL2.0");
  Node* nodes = allocate<Node>(50);
  int* values = ramp(50);
  int* sums = allocate(50);
  const Kernel link = makeKernel(program, "link");
  point(link, {nodes, values});
  run(link, 50);
  EXPECT_EQ(nodes[7].next, nodes + 6);
  EXPECT_EQ(nodes[7].value, values + 7);

  const Kernel sum = makeKernel(program, "sum");
  point(sum, {nodes, sums});
  ASSERT_CL(clSetKernelExecInfo(sum.get(), CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof values, &values));
  run(sum, 50);
  for (int i = 0, total = 0; i < 50; ++i) EXPECT_EQ(sums[i], total = i + (i % 5 ? total : 0));

  run(makeKernel(program, "capture", {nodes[10]}), 100);
  EXPECT_EQ(Ints(values + 9, values + 13), (Ints{9, 110, 111, 12}));
}

TEST_F(SharedMemory, EveryKindOfAccessTakesAPointerFromTheHost) {
  struct Record {
    cl_long wide, least;
    cl_int count, flag;
    cl_short shorts[40];
    cl_char bytes[40];
    cl_long longs[40];
  };
  const Kernel kernel = makeKernel(device.build(R"(
    typedef struct { long wide, least; int count, flag; short shorts[40]; char bytes[40]; long longs[40]; } Record;
    constant int kTable[64] = {[33] = 5, [34] = 6};
    kernel void k(global Record* r, constant int* given, global int* absent) {
      local int seen[40];
      int i = get_global_id(0);
      seen[i] = *(i % 2 ? given + i : kTable + i);
      barrier(CLK_LOCAL_MEM_FENCE);
      r->shorts[i] -= seen[39 - i];
      if (i % 3 == 0) r->bytes[i] += i;
      r->longs[i] += (long)i << 33;
      if (absent) r->flag = absent[i] + *absent;
      atom_add(&r->wide, (long)i << 32);
      atom_min(&r->least, -(long)i);
      atomic_inc(&r->count);
      atomic_cmpxchg(&r->flag, 0, 9);
    })"),
                                   "k");
  Record& record = allocate<Record>(2)[1] = {};
  point(kernel, {&record, ramp(41) + 1, nullptr});
  const size_t items = 40;
  ASSERT_CL(launch(kernel, items, &items));
  ASSERT_CL(clFinish(queue));
  EXPECT_EQ(std::tuple(record.wide, record.least, record.count, record.flag), std::tuple(780L << 32, -39L, 40, 9));
  for (int i = 0; i < 40; ++i) {
    EXPECT_EQ(record.shorts[39 - i], i % 2 ? -1 - i : i == 34 ? -6 : 0);
    EXPECT_EQ(record.bytes[i], i % 3 ? 0 : i);
    EXPECT_EQ(record.longs[i], cl_long{i} << 33);
  }
}

TEST_F(SharedMemory, PackedFieldsNeedNoAlignment) {
  struct [[gnu::packed]] Packed {
    cl_char tag;
    cl_int value;
  };
  const Kernel kernel = makeKernel(device.build(R"(
    typedef struct __attribute__((packed)) { char tag; int value; } Packed;
    kernel void k(global Packed* all) { all[get_global_id(0)].value *= 3; })"),
                                   "k");
  Packed* all = allocate<Packed>(41) + 1;
  for (int i = 0; i < 40; ++i) all[i] = {7, 0x1234567 + i};
  point(kernel, {all});
  ASSERT_CL(launch(kernel, 40));
  ASSERT_CL(clFinish(queue));
  for (int i = 0; i < 40; ++i) EXPECT_EQ(std::pair(+all[i].tag, +all[i].value), std::pair(7, 3 * (0x1234567 + i)));
}

TEST_F(SharedMemory, CopiesFillsAndMaps) {
  int* data = allocate(100, CL_MEM_READ_WRITE);
  const Ints source = iota(50);
  const int seven = 7;
  ASSERT_CL(clEnqueueSVMMemFill(queue, data, &seven, sizeof seven, 400, 0, nullptr, nullptr));
  ASSERT_CL(clEnqueueSVMMemcpy(queue, CL_FALSE, data + 50, source.data(), 200, 0, nullptr, nullptr));
  ASSERT_CL(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, data + 48, 16, 0, nullptr, nullptr));
  EXPECT_EQ(Ints(data + 48, data + 52), (Ints{7, 7, 0, 1}));
  ASSERT_CL(clEnqueueSVMUnmap(queue, data + 48, 0, nullptr, nullptr));

  EXPECT_EQ(clEnqueueSVMMemcpy(queue, CL_TRUE, data, data + 1, 8, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(clEnqueueSVMMemcpy(queue, CL_TRUE, data + 99, data, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueSVMMemFill(queue, data + 1, source.data(), 8, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
  const void* pointers[] = {data + 1};
  const size_t tooMuch = 400;
  EXPECT_EQ(clEnqueueSVMMigrateMem(queue, 1, pointers, nullptr, 0, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(clEnqueueSVMMigrateMem(queue, 1, pointers, &tooMuch, 0, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(allocate(1, CL_MEM_SVM_ATOMICS), nullptr);
  EXPECT_EQ(allocate(0), nullptr);
}

TEST_F(SharedMemory, BufferLiesOverIt) {
  int* data = ramp(256);
  const Memory buffer = device.buffer(data + 64, 512, CL_MEM_USE_HOST_PTR);
  const Memory part = subBuffer(buffer, 128, 128);
  EXPECT_TRUE(query<cl_bool>(clGetMemObjectInfo, part.get(), CL_MEM_USES_SVM_POINTER));
  EXPECT_EQ(query<size_t>(clGetMemObjectInfo, buffer.get(), CL_MEM_OFFSET), 0u);
  EXPECT_EQ(query<size_t>(clGetMemObjectInfo, part.get(), CL_MEM_OFFSET), 128u);
  EXPECT_EQ(query<void*>(clGetMemObjectInfo, part.get(), CL_MEM_HOST_PTR), data + 96);
  device.run(device.build(kAddSource), "add", {32}, {}, {part, 1000});
  EXPECT_EQ(Ints(data + 95, data + 97), (Ints{95, 1096}));
  EXPECT_EQ(creationError(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 1024, data + 1), CL_INVALID_BUFFER_SIZE);
}

TEST_F(SharedMemory, HostAndKernelShareAtomics) {
  if (!(capabilities & CL_DEVICE_SVM_ATOMICS)) GTEST_SKIP() << "this back end has no SVM atomics";
  const Kernel echo = makeKernel(device.build(R"(
    kernel void echo(global atomic_int* turn) {
      for (int next = 1; next < 6; next += 2) {
        while (atomic_load_explicit(turn, memory_order_acquire, memory_scope_all_svm_devices) != next) {}
        atomic_store_explicit(turn, next + 1, memory_order_release, memory_scope_all_svm_devices);
      }
    })",
                                              "-cl-std=CL2.0"),
                                 "echo");
  int* shared = allocate(1, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
  const std::atomic_ref turn(*shared = 0);
  point(echo, {shared});
  ASSERT_CL(launch(echo, 1));
  ASSERT_CL(clFlush(queue));
  for (int next = 0; next < 6; next += 2) {
    while (turn != next) std::this_thread::yield();
    ++turn;
  }
  ASSERT_CL(clFinish(queue));
  EXPECT_EQ(*shared, 6);
}

TEST_F(SharedMemory, UnifiedAllocationsDescribeThemselves) {
  const auto info = EXTENSION(clGetMemAllocInfoINTEL);
  const cl_mem_properties_intel placed[] = {CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0};
  auto* shared = static_cast<char*>(EXTENSION(clSharedMemAllocINTEL)(context, device.id(), placed, 100, 4096, nullptr));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(shared) % 4096, 0u);
  EXPECT_EQ(query<cl_uint>(info, context, shared + 99, CL_MEM_ALLOC_TYPE_INTEL), cl_uint{CL_MEM_TYPE_SHARED_INTEL});
  EXPECT_EQ(query<cl_uint>(info, context, shared + 100, CL_MEM_ALLOC_TYPE_INTEL), cl_uint{CL_MEM_TYPE_UNKNOWN_INTEL});
  EXPECT_EQ(query<void*>(info, context, shared + 5, CL_MEM_ALLOC_BASE_PTR_INTEL), shared);
  EXPECT_EQ(query<size_t>(info, context, shared + 5, CL_MEM_ALLOC_SIZE_INTEL), 100u);
  EXPECT_EQ(query<cl_device_id>(info, context, shared, CL_MEM_ALLOC_DEVICE_INTEL), device.id());
  EXPECT_EQ(query<cl_bitfield>(info, context, shared, CL_MEM_ALLOC_FLAGS_INTEL), placed[1]);

  EXPECT_EQ(creationError(EXTENSION(clHostMemAllocINTEL), context, placed, 8, 0), CL_INVALID_PROPERTY);
  EXPECT_EQ(creationError(EXTENSION(clHostMemAllocINTEL), context, nullptr, 8, 3), CL_INVALID_VALUE);
  EXPECT_EQ(creationError(EXTENSION(clHostMemAllocINTEL), context, nullptr, 0, 0), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(creationError(EXTENSION(clDeviceMemAllocINTEL), context, nullptr, nullptr, 8, 0), CL_INVALID_DEVICE);
  EXPECT_EQ(EXTENSION(clMemFreeINTEL)(context, shared + 1), CL_INVALID_VALUE);
  EXPECT_EQ(EXTENSION(clMemFreeINTEL)(context, shared), CL_SUCCESS);
  EXPECT_EQ(EXTENSION(clMemFreeINTEL)(context, shared), CL_INVALID_VALUE);
}

TEST_F(SharedMemory, BlockingFreeWaitsForItsUsersAlone) {
  void* data = EXTENSION(clDeviceMemAllocINTEL)(context, device.id(), nullptr, 400, 0, nullptr);
  const Kernel add = makeKernel(device.build(kAddSource), "add", {Memory(), 5});
  const Event unrelated = makeUserEvent();
  const cl_event blocker = unrelated.get();
  Ints result = iota(100);
  ASSERT_CL(EXTENSION(clEnqueueMemcpyINTEL)(queue, CL_TRUE, data, result.data(), 400, 0, nullptr, nullptr));
  ASSERT_CL(EXTENSION(clSetKernelArgMemPointerINTEL)(add.get(), 0, data));
  ASSERT_CL(launch(add, 100));
  ASSERT_CL(EXTENSION(clEnqueueMemcpyINTEL)(queue, CL_FALSE, result.data(), data, 400, 0, nullptr, nullptr));
  ASSERT_CL(clEnqueueMarkerWithWaitList(queue, 1, &blocker, nullptr));
  ASSERT_CL(EXTENSION(clMemBlockingFreeINTEL)(context, data));
  EXPECT_EQ(result, iota(100, 5));
  ASSERT_CL(clSetUserEventStatus(blocker, CL_COMPLETE));
}

TEST_F(SharedMemory, MemoryThatIsFreedEarlyOutlastsItsCommands) {
  constexpr size_t kCount = 100'000;
  void* data = ramp(kCount);
  const Event held = makeUserEvent();
  const cl_event blocker = held.get();
  Ints result(kCount);
  ASSERT_CL(clEnqueueSVMMemcpy(queue, CL_FALSE, result.data(), data, 4 * kCount, 1, &blocker, nullptr));
  clSVMFree(context, data);
  void* next = std::memset(allocate(kCount), 0, 4 * kCount);
  std::vector<void*> freed;
  const auto note = [](cl_command_queue, cl_uint count, void** pointers, void* list) {
    static_cast<std::vector<void*>*>(list)->assign(pointers, pointers + count);
  };
  ASSERT_CL(clEnqueueSVMFree(queue, 1, &next, note, &freed, 0, nullptr, nullptr));
  ASSERT_CL(clEnqueueSVMFree(queue, 1, &next, nullptr, nullptr, 0, nullptr, nullptr));
  ASSERT_CL(clSetUserEventStatus(blocker, CL_COMPLETE));
  ASSERT_CL(clFinish(queue));
  EXPECT_TRUE(result == iota(kCount));
  EXPECT_EQ(freed, std::vector{next});
  EXPECT_EQ(EXTENSION(clMemFreeINTEL)(context, next), CL_INVALID_VALUE);
}

}  // namespace
}  // namespace cl2cm::test
