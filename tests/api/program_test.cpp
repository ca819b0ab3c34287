#include <cstdio>
#include <future>

#include "tests/api/fixture.h"
#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

constexpr const char* kIncludingSource = "#include \"value.h\"\nkernel void get(global int* out) { *out = VALUE; }";

class Programs : public Api {
 protected:
  static std::string binaryOf(const Program& program) {
    std::string bytes(query<size_t>(clGetProgramInfo, program.get(), CL_PROGRAM_BINARY_SIZES), '\0');
    char* data = bytes.data();
    check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof data, &data, nullptr), "CL_PROGRAM_BINARIES");
    return bytes;
  }
  Program load(const std::string& bytes, cl_int* error = nullptr) const {
    const cl_device_id id = device.id();
    const size_t size = bytes.size();
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    return {clCreateProgramWithBinary(context, 1, &id, &size, &data, nullptr, error), clReleaseProgram};
  }
  static cl_int build(const Program& program, const char* options = nullptr) {
    return clBuildProgram(program.get(), 0, nullptr, options, nullptr, nullptr);
  }
  Program compile(const std::string& source, const std::string& header = "") const {
    const Program program = makeProgram(source);
    const Program headerProgram = makeProgram(header);
    const cl_program handle = headerProgram.get();
    const char* name = "value.h";
    check(clCompileProgram(program.get(), 0, nullptr, nullptr, 1, &handle, &name, nullptr, nullptr),
          "clCompileProgram");
    return program;
  }
  Program link(const std::vector<cl_program>& inputs, const char* options, cl_int* error = nullptr) const {
    return {clLinkProgram(context, 0, nullptr, options, inputs.size(), inputs.data(), nullptr, nullptr, error),
            clReleaseProgram};
  }
  std::string logOf(const Program& program) const {
    return queryText(clGetProgramBuildInfo, program.get(), device.id(), CL_PROGRAM_BUILD_LOG);
  }
  int get(const Program& program) const {
    const Memory out = device.buffer(Ints(1));
    device.run(program, "get", {1}, {}, {out});
    return device.read<int>(out)[0];
  }
};

TEST_F(Programs, ErrorsGoToTheBuildLog) {
  const Program program = makeProgram("kernel void k() {\n  missing = 1;\n}");
  EXPECT_EQ(build(program), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_NE(logOf(program).find(":2:3: error:"), std::string::npos) << logOf(program);
  EXPECT_EQ(query<cl_build_status>(clGetProgramBuildInfo, program.get(), device.id(), CL_PROGRAM_BUILD_STATUS),
            CL_BUILD_ERROR);
  EXPECT_EQ(creationError(clCreateKernel, program.get(), "k"), CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_EQ(build(program, "-cl-no-such-option"), CL_INVALID_BUILD_OPTIONS);
  ASSERT_CL(build(program, "-Dmissing=\"int x\""));
  const Kernel kernel = makeKernel(program, "k");
  EXPECT_EQ(build(program), CL_INVALID_OPERATION);
}

TEST_F(Programs, CacheNoticesChangedAndShadowingIncludes) {
  const std::string first = makeScratchFolder();
  const std::string second = makeScratchFolder();
  const std::string options = "-I " + first + " -I " + second;
  writeFile(second + "/value.h", "#define VALUE 1");
  EXPECT_EQ(get(device.build(kIncludingSource, options)), 1);
  writeFile(second + "/value.h", "#define VALUE 2");
  EXPECT_EQ(get(device.build(kIncludingSource, options)), 2);
  writeFile(first + "/value.h", "#define VALUE 3");
  EXPECT_EQ(get(device.build(kIncludingSource, options)), 3);
}

TEST_F(Programs, BinaryOutlivesItsIncludes) {
  const std::string folder = makeScratchFolder();
  writeFile(folder + "/value.h", "#define VALUE BASE + 1");
  const std::string bytes = binaryOf(device.build(kIncludingSource, "-DBASE=40 -I " + folder));
  std::remove((folder + "/value.h").c_str());
  const Program program = load(bytes);
  ASSERT_CL(build(program));
  EXPECT_EQ(get(program), 41);
  EXPECT_EQ(binaryOf(program), bytes);
}

// Users keep such files, so this one is never regenerated.
TEST_F(Programs, BinaryOfVersionOneStillLoads) {
  const Program program = load(readFile(sourcePath("tests/api/data/version1.clbin")));
  ASSERT_CL(build(program));
  EXPECT_EQ(get(program), 42);
}

TEST_F(Programs, DamagedBinariesAreRefused) {
  const std::string bytes = binaryOf(device.build(kAddSource));
  for (size_t i = 1; i < bytes.size(); ++i) {
    std::string flipped = bytes;
    flipped[i] ^= 0x10;
    for (const std::string& damaged : {flipped, bytes.substr(0, i)}) {
      cl_int error = CL_SUCCESS;
      load(damaged, &error);
      ASSERT_EQ(error, CL_INVALID_BINARY) << "at byte " << i;
    }
  }
}

TEST_F(Programs, ObjectsAndLibrariesLinkThroughBinaries) {
  const Program helper = compile("#include \"value.h\"\nint twice(int x) { return VALUE * x; }", "#define VALUE 2");
  const Program user = compile("int twice(int); kernel void get(global int* out) { *out = twice(21); }");
  const Program library = load(binaryOf(link({helper.get()}, "-create-library")));
  EXPECT_EQ(get(link({user.get(), library.get()}, "-cl-fast-relaxed-math")), 42);

  cl_int error = CL_SUCCESS;
  const Program incomplete = link({user.get()}, nullptr, &error);
  EXPECT_EQ(error, CL_LINK_PROGRAM_FAILURE);
  EXPECT_NE(logOf(incomplete).find("twice"), std::string::npos);
  link({user.get()}, "-bogus", &error);
  EXPECT_EQ(error, CL_INVALID_LINKER_OPTIONS);
}

TEST_F(Programs, ArgumentsAreDescribed) {
  const char* source = "kernel void k(constant float4* weights, write_only image2d_t out) {}";
  EXPECT_EQ(
      clGetKernelArgInfo(makeKernel(device.build(source, "-w"), "k").get(), 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr),
      CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  const Program program = device.build(source, "-cl-kernel-arg-info");
  const Kernel kernel = makeKernel(program, "k");
  EXPECT_EQ(queryText(clGetProgramInfo, program.get(), CL_PROGRAM_KERNEL_NAMES), "k");
  EXPECT_EQ(queryText(clGetKernelArgInfo, kernel.get(), 0, CL_KERNEL_ARG_NAME), "weights");
  EXPECT_EQ(queryText(clGetKernelArgInfo, kernel.get(), 0, CL_KERNEL_ARG_TYPE_NAME), "float4*");
  EXPECT_EQ(query<cl_uint>(clGetKernelArgInfo, kernel.get(), 0, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
            CL_KERNEL_ARG_ADDRESS_CONSTANT);
  EXPECT_EQ(query<cl_uint>(clGetKernelArgInfo, kernel.get(), 1, CL_KERNEL_ARG_ACCESS_QUALIFIER),
            CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
}

TEST_F(Programs, BuildWithACallbackReturnsFirst) {
  struct Exchange {
    std::future<void> returned;
    std::promise<cl_build_status> status;
    cl_device_id device;
  };
  const auto callback = [](cl_program program, void* data) {
    const std::unique_ptr<Exchange> exchange(static_cast<Exchange*>(data));
    exchange->returned.wait();
    exchange->status.set_value(
        query<cl_build_status>(clGetProgramBuildInfo, program, exchange->device, CL_PROGRAM_BUILD_STATUS));
  };
  for (const bool isValid : {true, false}) {
    const Program program = makeProgram(isValid ? "kernel void get(global int* out) { *out = 77; }" : "nonsense");
    std::promise<void> returned;
    auto* exchange = new Exchange{.returned = returned.get_future(), .device = device.id()};
    std::future<cl_build_status> status = exchange->status.get_future();
    ASSERT_CL(clBuildProgram(program.get(), 0, nullptr, nullptr, callback, exchange));
    // These wait for the build, and not for the callback.
    EXPECT_EQ(logOf(program).empty(), isValid);
    if (isValid) EXPECT_EQ(get(program), 77);
    returned.set_value();
    EXPECT_EQ(status.get(), isValid ? CL_BUILD_SUCCESS : CL_BUILD_ERROR);
  }
}

}  // namespace
}  // namespace cl2cm::test
