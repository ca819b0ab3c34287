// A host that misbehaves, or meets trouble, in the way that its argument names. It exits with 0 if all went well.
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/sockios.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>

#include "tests/support/device.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

using Ints = std::vector<int>;

constexpr size_t kItems = 1 << 18;

void expect(bool condition, const std::string& what) {
  if (!condition) throw std::runtime_error("expected " + what);
}

std::string adder(int amount) {
  return "kernel void k(global int* a) { a[get_global_id(0)] += " + std::to_string(amount) + "; }";
}

// Each amount is another program.
void work(const Device& device, int amount) {
  const Memory buffer = device.buffer(Ints(kItems, 1));
  device.run(device.build(adder(amount)), "k", {kItems}, {}, {buffer});
  expect(device.read<int>(buffer) == Ints(kItems, 1 + amount), "the right sums");
}

// The kernel is never released, and stays reachable for the leak checker.
cl_kernel makeKernel(const Device& device, const std::string& source, const Memory& memory) {
  static auto* const kernels = new std::vector<cl_kernel>;
  cl_kernel kernel = kernels->emplace_back(clCreateKernel(device.build(source).get(), "k", nullptr));
  const cl_mem handle = memory.get();
  check(clSetKernelArg(kernel, 0, sizeof handle, &handle), "clSetKernelArg");
  return kernel;
}

cl_int enqueue(const Device& device, cl_kernel kernel, size_t items, cl_event* event = nullptr) {
  return clEnqueueNDRangeKernel(device.queue(), kernel, 1, nullptr, &items, nullptr, 0, nullptr, event);
}

// The compiler is nobody's child, unless this process asks for its orphaned descendants.
void adoptOrphans() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

bool hasChildren() { return waitpid(-1, nullptr, WNOHANG) >= 0; }

pid_t onlyChild() {
  const std::shared_ptr<DIR> processes(opendir("/proc"), closedir);
  while (const dirent* entry = readdir(processes.get())) {
    const pid_t process = std::atoi(entry->d_name);
    siginfo_t info{};
    if (process > 0 && waitid(P_PID, process, &info, WEXITED | WNOHANG | WNOWAIT) == 0) return process;
  }
  throw std::runtime_error("expected a compiler process");
}

// A process that has yet to act on the signal could still read a request.
pid_t stopCompiler() {
  const pid_t compiler = onlyChild();
  kill(compiler, SIGSTOP);
  waitpid(compiler, nullptr, WUNTRACED);
  return compiler;
}

void compute() {
  work(Device(Driver::Cl2cm), 1);
  const std::string maps = readFile("/proc/self/maps");
  expect(maps.find("LLVM") == std::string::npos, "no LLVM in the host");
}

void warm() {
  adoptOrphans();
  compute();
  expect(!hasChildren(), "no compiler to start");
}

void mappedFiles() {
  const Device device(Driver::Cl2cm);
  const Memory buffer = device.buffer(Ints(1));
  check(enqueue(device, makeKernel(device, adder(1), buffer), 1), "enqueue");
  expect(device.read<int>(buffer) == Ints{1}, "the right sum");
  expect(readFile("/proc/self/maps").find(std::getenv("CL2CM_CACHE_DIR")) == std::string::npos,
         "no code mapped from the cache");
}

// Root writes anywhere, unless it gives up its capabilities.
void unprivileged() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};
  expect(syscall(SYS_capset, &header, none) == 0, "to drop the capabilities");
  const Device device(Driver::Cl2cm);
  work(device, 1);
  work(device, 2);
}

// Intel's driver shows no platform without a GPU, and would then leave its compiler and that one's LLVM unloaded.
void intelDrivers() {
  const std::string icd = readFile("/etc/OpenCL/vendors/intel.icd");
  for (const std::string& library : {icd.substr(0, icd.find('\n')), std::string("libigdfcl.so.1"),
                                     std::string("libigc.so.1"), std::string("libigfxcmrt.so.7")}) {
    expect(dlopen(library.c_str(), RTLD_LAZY | RTLD_GLOBAL) != nullptr, "to load " + library);
  }
  work(Device(Driver::Cl2cm), 1);
}

void takeTurnsWith(const std::vector<Driver>& others) {
  std::vector<Driver> drivers = others;
  drivers.push_back(Driver::Cl2cm);
  loadDrivers(drivers);
  for (int round = 1; round <= 2; ++round) {
    for (const Driver driver : drivers) work(Device(driver), round);
  }
}

void otherDrivers() { takeTurnsWith({Driver::Pocl}); }

void intelCpuRuntime() { takeTurnsWith({Driver::IntelCpu, Driver::Pocl}); }

void forkAfterUse() {
  const Device device(Driver::Cl2cm);
  work(device, 1);
  const Memory busy = device.buffer(Ints(kItems));
  const cl_kernel kernel = makeKernel(device, adder(1), busy);
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < 100 * round; ++i) enqueue(device, kernel, kItems);
    clFlush(device.queue());
    const pid_t child = fork();
    // In the child this reports the launch that the fork cut short, if there was one.
    const cl_int status = clFinish(device.queue());
    expect(status == CL_SUCCESS || (child == 0 && status == CL_OUT_OF_RESOURCES), "the queue to finish");
    work(device, 2 * round + (child ? 2 : 3));
    if (child == 0) _exit(0);
    int ending = -1;
    waitpid(child, &ending, 0);
    expect(ending == 0, "the child to succeed");
  }
  expect(device.read<int>(busy) == Ints(kItems, 300), "the parent's launches to be whole");
}

void exitInFlight() {
  constexpr size_t kBytes = 16 << 20;
  static void* const memory = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::atexit([] {
    munmap(memory, kBytes);
    usleep(50'000);
  });
  const Device device(Driver::Cl2cm);
  const Memory buffer = device.buffer(memory, kBytes, CL_MEM_USE_HOST_PTR);
  const cl_kernel kernel = makeKernel(device, adder(1), buffer);
  for (int i = 0; i < 2000; ++i) enqueue(device, kernel, kBytes / sizeof(int));
  clFlush(device.queue());
  usleep(5000);
  std::exit(0);
}

void callsFromExitHandler() {
  static const Device* device;
  std::atexit([] { work(*device, 2); });
  device = new Device(Driver::Cl2cm);
  work(*device, 1);
}

void closedDescriptors() {
  const Device device(Driver::Cl2cm);
  work(device, 1);
  closefrom(3);
  const std::string path = makeScratchFolder() + "/file";
  std::vector<int> files;
  for (int i = 0; i < 20; ++i) files.push_back(open(path.c_str(), O_RDWR | O_CREAT, 0600));
  work(device, 2);
  for (const int file : files) expect(lseek(file, 0, SEEK_END) == 0, "the host's files to stay open and empty");
  closefrom(0);
  work(device, 3);
  expect(write(STDOUT_FILENO, "noise", 5) < 0, "the standard streams to stay closed");
  work(device, 4);
}

void reapedChildren() {
  static volatile sig_atomic_t signalled = 0;
  std::signal(SIGCHLD, [](int) { signalled = 1; });
  const Device device(Driver::Cl2cm);
  work(device, 1);
  expect(!hasChildren() && !signalled, "wait() and SIGCHLD not to show the compiler");
  closefrom(3);
  std::signal(SIGCHLD, SIG_IGN);
  work(device, 2);
}

void killedCompiler() {
  adoptOrphans();
  const Device device(Driver::Cl2cm);
  const Program program = device.build(adder(1));
  const auto killAndReap = [](pid_t compiler) {
    kill(compiler, SIGKILL);
    waitpid(compiler, nullptr, 0);
  };
  killAndReap(onlyChild());
  const Memory buffer = device.buffer(Ints(1));
  device.run(program, "k", {1}, {}, {buffer});
  expect(device.read<int>(buffer) == Ints{1}, "a new compiler to finish the program");

  const pid_t compiler = stopCompiler();
  const std::jthread killer([&] {
    usleep(100'000);
    killAndReap(compiler);
  });
  work(device, 2);
}

// The stand-in for Clang holds the compiler up, and leaves a temporary file as the real one would.
void killedWhileCompiling() {
  const std::string tools = makeScratchFolder();
  const std::string temporary = makeScratchFolder();
  writeFile(tools + "/clang++-22", "#!/bin/sh\nmktemp\n: > " + tools + "/started\nsleep 100\n");
  chmod((tools + "/clang++-22").c_str(), 0700);
  setenv("PATH", (tools + ":" + std::getenv("PATH")).c_str(), 1);
  setenv("TMPDIR", temporary.c_str(), 1);
  setenv("CL2CM_BACKEND", "cm-emu", 1);
  adoptOrphans();
  const pid_t host = fork();
  if (host == 0) {
    work(Device(Driver::Cl2cm), 1);
    _exit(0);
  }
  for (; access((tools + "/started").c_str(), F_OK) != 0; usleep(10'000)) {
    expect(waitpid(host, nullptr, WNOHANG) == 0, "the host to be held up");
  }
  kill(host, SIGKILL);
  for (int tries = 0; hasChildren(); usleep(10'000)) expect(++tries < 2000, "the compiler and its tools to end");
  expect(rmdir(temporary.c_str()) == 0, "no temporary files");
}

// Stops the compiler, and returns once the request that `ask` causes lies unread in its socket.
template <typename Ask>
pid_t stallCompiler(const Ask& ask) {
  const pid_t compiler = stopCompiler();
  check(ask(), "a call that needs the compiler");
  const auto hasRequest = [] {
    int unread = 0;
    for (int fd = 3; fd < 64 && unread == 0; ++fd) ioctl(fd, SIOCOUTQ, &unread);
    return unread > 0;
  };
  while (!hasRequest()) usleep(1000);
  return compiler;
}

void stalledCompiler() {
  adoptOrphans();
  const Device device(Driver::Cl2cm);
  const Memory buffer = device.buffer(Ints(1));
  const cl_kernel stalled = makeKernel(device, adder(5), buffer);
  const pid_t compiler = stallCompiler([&] { return enqueue(device, stalled, 1); });
  clFlush(device.queue());
  std::thread([] { work(Device(Driver::Cl2cm), 2); }).join();
  kill(compiler, SIGCONT);
  expect(device.read<int>(buffer) == Ints{5}, "the stalled launch to run in the end");
}

template <typename Body>
void inChild(const Body& body) {
  const pid_t child = fork();
  if (child == 0) {
    body();
    std::exit(0);
  }
  int ending = -1;
  waitpid(child, &ending, 0);
  expect(ending == 0, "the child to succeed");
}

Program unbuiltProgram(const Device& device, const std::string& source) {
  const char* text = source.c_str();
  return {clCreateProgramWithSource(device.context(), 1, &text, nullptr, nullptr), clReleaseProgram};
}

void forkWhileCompiling() {
  adoptOrphans();
  const Device device(Driver::Cl2cm);
  const Memory buffer = device.buffer(Ints(1));
  const cl_kernel kernel = makeKernel(device, adder(5), buffer);
  const pid_t compiler = stallCompiler([&] { return enqueue(device, kernel, 1); });
  inChild([&] { expect(device.read<int>(buffer) == Ints{5}, "the child to compile for itself"); });
  kill(compiler, SIGCONT);
  expect(device.read<int>(buffer) == Ints{5}, "the parent's launch to run");
}

void forkWhileBuilding() {
  adoptOrphans();
  const Device device(Driver::Cl2cm);
  device.build(adder(1));
  const Program program = unbuiltProgram(device, adder(2));
  const auto status = [&] {
    cl_build_status value = CL_BUILD_NONE;
    clGetProgramBuildInfo(program.get(), device.id(), CL_PROGRAM_BUILD_STATUS, sizeof value, &value, nullptr);
    return value;
  };
  const pid_t compiler =
      stallCompiler([&] { return clBuildProgram(program.get(), 0, nullptr, "", [](cl_program, void*) {}, nullptr); });
  inChild([&] {
    expect(status() == CL_BUILD_ERROR, "the build to have failed in the child");
    check(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr), "a second build");
  });
  expect(status() == CL_BUILD_IN_PROGRESS, "the parent's build to go on");
  kill(compiler, SIGCONT);
  while (status() == CL_BUILD_IN_PROGRESS) usleep(1000);
  expect(status() == CL_BUILD_SUCCESS, "the parent's build to succeed");
}

// The exit handler lets the compilation end while the process is being torn down.
void exitWhileCompiling() {
  static pid_t compiler;
  adoptOrphans();
  std::atexit([] {
    kill(compiler, SIGCONT);
    usleep(300'000);
  });
  const Device device(Driver::Cl2cm);
  const Memory buffer = device.buffer(Ints(1));
  const cl_kernel kernel = makeKernel(device, adder(5), buffer);
  compiler = stallCompiler([&] { return enqueue(device, kernel, 1); });
  clFlush(device.queue());
  std::exit(0);
}

void slowBuildCallback() {
  setenv("CL2CM_THREADS", "1", 1);
  static std::atomic_flag mayReturn;
  const Device device(Driver::Cl2cm);
  const Program program = unbuiltProgram(device, adder(1));
  const auto callback = [](cl_program, void*) { mayReturn.wait(false); };
  check(clBuildProgram(program.get(), 0, nullptr, "", callback, nullptr), "clBuildProgram");
  work(device, 2);
  mayReturn.test_and_set();
  mayReturn.notify_one();
}

void callsFromConstructor() {
  expect(dlopen(buildPath("tests/bin/libfault_plugin.so").c_str(), RTLD_NOW) != nullptr, "to load the plug-in");
}

// Code is mapped from a file in memory that has the kernel's name.
size_t loadedCopies(const std::string& kernel) {
  std::istringstream maps(readFile("/proc/self/maps"));
  size_t count = 0;
  for (std::string line; std::getline(maps, line);) {
    count += line.find("memfd:" + kernel + " ") != std::string::npos && line.find(" r-xp ") != std::string::npos;
  }
  return count;
}

void quickThenTuned() {
  constexpr unsigned kSteps = 800;
  constexpr size_t kFew = 8192;
  std::string source =
      "kernel void a(global uint* p) { *p += 0; } kernel void b(global uint* p) { *p *= 1; }\n"
      "kernel void large(global uint* p) { uint x = get_global_id(0);\n";
  for (unsigned i = 1; i <= kSteps; ++i) source += "x = (x ^ x >> 9) * " + std::to_string(2 * i + 1) + " + (x << 3);\n";
  std::vector<unsigned> expected(kFew);
  for (unsigned item = 0; item < kFew; ++item) {
    unsigned x = item;
    for (unsigned i = 1; i <= kSteps; ++i) x = (x ^ x >> 9) * (2 * i + 1) + (x << 3);
    expected[item] = x;
  }
  adoptOrphans();
  // With one core, the stopped compiler holds up all three requests.
  setenv("CL2CM_THREADS", "1", 1);
  const Device device(Driver::Cl2cm);
  const Program program = device.build(source + "p[get_global_id(0)] = x; }");
  const Memory buffer = device.buffer(Ints(kFew));
  const cl_mem handle = buffer.get();
  // The device's own queue has profiling, and so asks for tuned code.
  const std::shared_ptr<_cl_command_queue> untimed(
      clCreateCommandQueueWithProperties(device.context(), device.id(), nullptr, nullptr), clReleaseCommandQueue);
  const pid_t compiler = stopCompiler();
  for (const char* name : {"a", "b", "large"}) {
    const std::shared_ptr<_cl_kernel> kernel(clCreateKernel(program.get(), name, nullptr), clReleaseKernel);
    clSetKernelArg(kernel.get(), 0, sizeof handle, &handle);
    check(clEnqueueNDRangeKernel(untimed.get(), kernel.get(), 1, nullptr, &kFew, nullptr, 0, nullptr, nullptr),
          "enqueue");
  }
  kill(compiler, SIGCONT);
  check(clFinish(untimed.get()), "clFinish");
  expect(device.read<unsigned>(buffer) == expected, "the right results from quick code");
  for (const time_t start = time(nullptr); loadedCopies("large") < 2;) {
    expect(time(nullptr) - start < 60, "tuned code to join the quick code");
    device.run(program, "large", {kFew}, {}, {buffer});
  }
  const Memory fresh = device.buffer(Ints(kFew));
  device.run(program, "large", {kFew}, {}, {fresh});
  expect(device.read<unsigned>(fresh) == expected, "the same results from tuned code");
}

void rivalPlans() {
  constexpr size_t kNodes = 1 << 16;
  Ints parents(kNodes);
  Ints roots(kNodes);
  for (size_t node = 0; node < kNodes; ++node) {
    parents[node] = static_cast<int>(node % 11 == 0 ? node : node - 1 - node * node % 7 % (node % 11));
    roots[node] = node % 11 == 0 ? parents[node] : roots[parents[node]];
  }
  const Device device(Driver::Cl2cm);
  const Program program = device.build(
      "kernel void climb(global const int* up, global int* roots) {"
      "  int n = get_global_id(0); while (up[n] != n) n = up[n]; roots[get_global_id(0)] = n; }");
  const Memory up = device.buffer(parents);
  // The third plan is loaded once the second has had its duel.
  for (const time_t start = time(nullptr); loadedCopies("climb") < 3;) {
    expect(time(nullptr) - start < 60, "two rivals to be loaded");
    const Memory found = device.buffer(Ints(kNodes));
    device.run(program, "climb", {kNodes}, {}, {up, found});
    expect(device.read<int>(found) == roots, "the same results from every plan");
  }
}

void deviceTypes() {
  setenv("CL2CM_ANY_DEVICE_TYPE", "1", 1);
  constexpr cl_device_type kCpu = CL_DEVICE_TYPE_CPU;
  constexpr cl_device_type kGpu = CL_DEVICE_TYPE_GPU;
  for (const cl_device_type asked :
       {cl_device_type{CL_DEVICE_TYPE_ALL}, kCpu, kCpu | kGpu, kGpu, cl_device_type{CL_DEVICE_TYPE_DEFAULT}}) {
    cl_device_id device = nullptr;
    cl_device_type type = 0;
    check(clGetDeviceIDs(findPlatform(Driver::Cl2cm), asked, 1, &device, nullptr), "clGetDeviceIDs");
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
    expect(type == (asked == kCpu ? kCpu : kGpu), "one plain type for " + std::to_string(asked));
  }
}

void failedAllocations() {
  const Device device(Driver::Cl2cm);
  work(device, 1);
  const Memory index = device.buffer(Ints(1));
  const cl_kernel hungry =
      makeKernel(device, "kernel void k(global int* a) { int b[1 << 26]; b[a[0]] = 1; a[0] = b[a[0] / 2]; }", index);
  const cl_event gate = clCreateUserEvent(device.context(), nullptr);
  clEnqueueBarrierWithWaitList(device.queue(), 1, &gate, nullptr);
  check(enqueue(device, hungry, 1), "enqueue");
  rlimit saved{};
  getrlimit(RLIMIT_AS, &saved);
  const rlimit tight{std::stoul(readFile("/proc/self/statm")) * getpagesize() + (64 << 20), saved.rlim_max};
  setrlimit(RLIMIT_AS, &tight);
  clSetUserEventStatus(gate, CL_COMPLETE);
  expect(clFinish(device.queue()) == CL_MEM_OBJECT_ALLOCATION_FAILURE,
         "clFinish to report the launch without scratch memory");
  for (const size_t bytes : {1 << 30, 1 << 20, 1 << 12}) {
    std::vector<cl_mem> buffers;
    buffers.reserve(100'000);
    cl_int error = CL_SUCCESS;
    while (error == CL_SUCCESS) buffers.push_back(clCreateBuffer(device.context(), 0, bytes, nullptr, &error));
    for (const cl_mem buffer : buffers) clReleaseMemObject(buffer);
    expect(error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY, "an allocation error");
  }
  setrlimit(RLIMIT_AS, &saved);
  work(device, 1);
}

void largePrivateArrays() {
  const std::string source = R"(
    kernel void k(global int* a) {
      int values[COUNT];
      int i = get_global_id(0);
      for (int j = 0; j < COUNT; j += 4096) values[j] = i + j;
      a[i] = values[a[i]] - i;
    })";
  const Device device(Driver::Cl2cm);
  const Memory buffer = device.buffer(Ints(100, 8192));
  device.run(device.build(source, "-DCOUNT=500000"), "k", {100}, {}, {buffer});
  expect(device.read<int>(buffer) == Ints(100, 8192), "2 MB for each work-item to work");
  try {
    device.run(device.build(source, "-DCOUNT=2000000000"), "k", {100}, {}, {buffer});
  } catch (const std::runtime_error&) {
    return work(device, 1);
  }
  throw std::runtime_error("expected 8 GB for each work-item to be refused");
}

void smallStack() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  pthread_t thread;
  pthread_create(&thread, &attributes, [](void*) -> void* { return compute(), nullptr; }, nullptr);
  pthread_join(thread, nullptr);
}

size_t residentBytes(pid_t process = getpid()) {
  malloc_trim(0);
  const std::string sizes = readFile("/proc/" + std::to_string(process) + "/statm");
  return std::stoul(sizes.substr(sizes.find(' '))) * getpagesize();
}

template <typename Step>
void expectFlatMemory(int steps, const Step& step) {
  for (int i = 0; i < steps / 10; ++i) step(i);
  const size_t before = residentBytes();
  for (int i = 0; i < steps; ++i) step(i);
  const size_t after = residentBytes();
  expect(after < before + (4 << 20), "flat memory, not " + std::to_string(before) + " to " + std::to_string(after));
}

void sparselyUsedBuffers() {
  constexpr size_t kBytes = 32 << 20;
  const Device device(Driver::Cl2cm);
  const size_t before = residentBytes();
  std::vector<Memory> buffers;
  for (int i = 0; i < 24; ++i) {
    if (i % 3 == 2) buffers.pop_back();
    buffers.emplace_back(clCreateBuffer(device.context(), 0, kBytes, nullptr, nullptr), clReleaseMemObject);
    for (const size_t offset : {size_t{0}, kBytes - sizeof before}) {
      check(clEnqueueWriteBuffer(device.queue(), buffers.back().get(), CL_TRUE, offset, sizeof before, &before, 0,
                                 nullptr, nullptr),
            "write");
    }
  }
  expect(residentBytes() < before + (4 << 20), "only the pages that were written to take memory");
}

void bufferPastFourGigabytes() {
  constexpr size_t kLast = (size_t{5} << 30) - 1;
  const Device device(Driver::Cl2cm);
  cl_ulong largest = 0;
  clGetDeviceInfo(device.id(), CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, nullptr);
  cl_int status = CL_SUCCESS;
  const Memory buffer(clCreateBuffer(device.context(), 0, kLast + 1, nullptr, &status), clReleaseMemObject);
  // A machine with little memory must say so.
  if (largest <= kLast) return expect(status == CL_INVALID_BUFFER_SIZE, "a refusal");
  const Program program =
      device.build("kernel void k(global uchar* a) { a[(get_global_id(0) + 1 << 30) - 1] += 1 + get_global_id(0); }");
  device.run(program, "k", {5}, {}, {buffer});
  for (size_t part = 1; part <= 5; ++part) {
    uint8_t value = 0;
    check(clEnqueueReadBuffer(device.queue(), buffer.get(), CL_TRUE, (part << 30) - 1, 1, &value, 0, nullptr, nullptr),
          "read");
    expect(value == part, "each gigabyte to end in its own number");
  }
}

void manyKernels() {
  constexpr int kKernels = 500;
  std::string source;
  for (int i = 0; i < kKernels; ++i)
    source += "kernel void k" + std::to_string(i) + "(global int* a) { *a += " + std::to_string(i) + "; }\n";
  const Device device(Driver::Cl2cm);
  const Program program = device.build(source);
  const Memory buffer = device.buffer(Ints(1));
  const cl_mem handle = buffer.get();
  std::vector<cl_kernel> kernels(kKernels);
  check(clCreateKernelsInProgram(program.get(), kKernels, kernels.data(), nullptr), "clCreateKernelsInProgram");
  for (const cl_kernel kernel : kernels) {
    clSetKernelArg(kernel, 0, sizeof handle, &handle);
    check(enqueue(device, kernel, 1), "enqueue");
    clReleaseKernel(kernel);
  }
  expect(device.read<int>(buffer) == Ints{kKernels * (kKernels - 1) / 2}, "each kernel to run once");
}

void manyLaunches() {
  const Device device(Driver::Cl2cm);
  const Memory buffer = device.buffer(Ints(1));
  const cl_kernel kernel = makeKernel(device, adder(1), buffer);
  expectFlatMemory(1'000'000, [&](int) {
    cl_event event = nullptr;
    check(enqueue(device, kernel, 1, &event), "enqueue");
    clReleaseEvent(event);
  });
  expect(device.read<int>(buffer) == Ints{1'100'000}, "every launch to run");
}

void manyBuilds() {
  const Device device(Driver::Cl2cm);
  const Memory buffer = device.buffer(Ints(1));
  expectFlatMemory(10'000, [&](int i) { device.run(device.build(adder(i % 10)), "k", {1}, {}, {buffer}); });
  expect(device.read<int>(buffer) == Ints{1100 * 45}, "each program's own code to run");
}

// No program repeats, so each passes through the compiler, whose memory counts too.
void manyDifferentBuilds() {
  adoptOrphans();
  const Device device(Driver::Cl2cm);
  const Memory buffer = device.buffer(Ints(1));
  size_t before = 0;
  int sum = 0;
  for (int i = 1; i <= 10'000; ++i) {
    const Program program = device.build(adder(i));
    if (i % 5 == 0) device.run(program, "k", {1}, {}, {buffer});
    sum += i % 5 == 0 ? i : 0;
    if (i % 1000 != 0) continue;
    const size_t host = residentBytes();
    const size_t compiler = residentBytes(onlyChild());
    std::fprintf(stderr, "%5d builds: host %zu KiB, compiler %zu KiB\n", i, host >> 10, compiler >> 10);
    if (before == 0) before = host + compiler;
    expect(host + compiler < before + (8 << 20), "flat memory");
  }
  expect(device.read<int>(buffer) == Ints{sum}, "each program's own code to run");
}

void idle() {
  compute();
  usleep(200'000);
  const auto wakeUps = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw;
  };
  const long before = wakeUps();
  const clock_t start = clock();
  usleep(300'000);
  expect(wakeUps() - before < 40 && clock() - start < CLOCKS_PER_SEC / 20, "idle threads to sleep");
}

void affinity() {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  const Device device(Driver::Cl2cm);
  cl_uint units = 0;
  clGetDeviceInfo(device.id(), CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr);
  expect(units == 1, "one compute unit");
  work(device, 1);
}

}  // namespace
}  // namespace cl2cm::test

extern "C" [[gnu::visibility("default")]] void workForPlugin() { cl2cm::test::compute(); }

int main(int, char** argv) {
  using namespace cl2cm::test;
  const std::map<std::string, void (*)()> scenarios = {
      {"compute", compute},
      {"warm", warm},
      {"mappedFiles", mappedFiles},
      {"unprivileged", unprivileged},
      {"intelDrivers", intelDrivers},
      {"otherDrivers", otherDrivers},
      {"intelCpuRuntime", intelCpuRuntime},
      {"forkAfterUse", forkAfterUse},
      {"exitInFlight", exitInFlight},
      {"callsFromExitHandler", callsFromExitHandler},
      {"closedDescriptors", closedDescriptors},
      {"reapedChildren", reapedChildren},
      {"killedCompiler", killedCompiler},
      {"killedWhileCompiling", killedWhileCompiling},
      {"stalledCompiler", stalledCompiler},
      {"forkWhileCompiling", forkWhileCompiling},
      {"forkWhileBuilding", forkWhileBuilding},
      {"exitWhileCompiling", exitWhileCompiling},
      {"slowBuildCallback", slowBuildCallback},
      {"callsFromConstructor", callsFromConstructor},
      {"quickThenTuned", quickThenTuned},
      {"rivalPlans", rivalPlans},
      {"deviceTypes", deviceTypes},
      {"sparselyUsedBuffers", sparselyUsedBuffers},
      {"failedAllocations", failedAllocations},
      {"largePrivateArrays", largePrivateArrays},
      {"smallStack", smallStack},
      {"bufferPastFourGigabytes", bufferPastFourGigabytes},
      {"manyKernels", manyKernels},
      {"manyLaunches", manyLaunches},
      {"manyBuilds", manyBuilds},
      {"manyDifferentBuilds", manyDifferentBuilds},
      {"idle", idle},
      {"affinity", affinity},
  };
  try {
    const auto scenario = scenarios.at(argv[1]);
    if (scenario != otherDrivers && scenario != intelCpuRuntime) loadDrivers({Driver::Cl2cm});
    scenario();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
