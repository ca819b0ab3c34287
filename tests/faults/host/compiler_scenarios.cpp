// A compiler that dies, stalls or works in the background.
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <sstream>
#include <thread>

#include "tests/faults/host/steps.h"

namespace cl2cm::test {
namespace {

// A process that has yet to act on the signal could still read a request.
pid_t stopCompiler() {
  const pid_t compiler = onlyChild();
  kill(compiler, SIGSTOP);
  waitpid(compiler, nullptr, WUNTRACED);
  return compiler;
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

}  // namespace

Scenarios compilerScenarios() {
  return {
      {"killedCompiler", killedCompiler},
      {"killedWhileCompiling", killedWhileCompiling},
      {"stalledCompiler", stalledCompiler},
      {"forkWhileCompiling", forkWhileCompiling},
      {"forkWhileBuilding", forkWhileBuilding},
      {"exitWhileCompiling", exitWhileCompiling},
      {"slowBuildCallback", slowBuildCallback},
      {"quickThenTuned", quickThenTuned},
      {"rivalPlans", rivalPlans},
  };
}

}  // namespace cl2cm::test
