// What a host does to its process, and what else lives there.
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "tests/faults/host/steps.h"

namespace cl2cm::test {
namespace {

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

void callsFromConstructor() {
  expect(dlopen(buildPath("tests/bin/libfault_plugin.so").c_str(), RTLD_NOW) != nullptr, "to load the plug-in");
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

void smallStack() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  pthread_t thread;
  pthread_create(&thread, &attributes, [](void*) -> void* { return compute(), nullptr; }, nullptr);
  pthread_join(thread, nullptr);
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

Scenarios processScenarios() {
  return {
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
      {"callsFromConstructor", callsFromConstructor},
      {"deviceTypes", deviceTypes},
      {"smallStack", smallStack},
      {"idle", idle},
      {"affinity", affinity},
      {"compute", compute},
  };
}

}  // namespace cl2cm::test
