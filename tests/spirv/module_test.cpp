// Modules through the API and the command: specialisation, linking, and damage.
#include <gmock/gmock.h>

#include "tests/spirv/assembly.h"
#include "tests/support/command.h"
#include "tests/support/device.h"
#include "tests/support/files.h"
#include "tests/support/random.h"
#include "tests/support/spirv.h"

namespace cl2cm::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string kClang = CL2CM_C_COMPILER " --target=spirv64 -O2";

std::string storing(const std::string& instructions) {
  return kKernelStart + instructions + "\nOpStore %mine %value\nOpReturn\nOpFunctionEnd\n";
}

// Marked as that generator's, a module skips the validator.
std::string fromLlvmSpirv(const ModuleText& parts) {
  constexpr size_t kGeneratorByte = 10;
  constexpr char kLlvmSpirv = 6;
  std::string module = assemble(parts);
  module[kGeneratorByte] = kLlvmSpirv;
  return module;
}

class Module : public testing::Test {
 protected:
  Program load(const std::string& module, cl_int* error = nullptr) const {
    return {clCreateProgramWithIL(device_.context(), module.data(), module.size(), error), clReleaseProgram};
  }

  Program compiled(const Program& program) const {
    check(clCompileProgram(program.get(), 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr), "clCompileProgram");
    return program;
  }

  static Program built(const Program& program) {
    check(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr), "clBuildProgram");
    return program;
  }

  uint32_t secondResult(const Program& program) const {
    const Memory out = device_.buffer(std::vector<uint32_t>(2));
    device_.run(program, "k", {2}, {}, {out});
    return device_.read<uint32_t>(out)[1];
  }

  std::string failure(const std::string& module) const {
    try {
      device_.build(module);
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "";
  }

  const Device device_{Driver::Cl2cm};
};

TEST_F(Module, TakesSpecializationConstantsIntoItsBinary) {
  const std::string module = assemble({.decorations = "OpDecorate %count SpecId 7\nOpDecorate %adds SpecId 8\n",
                                       .declarations = R"(
    %count = OpSpecConstant %uint 3
    %adds = OpSpecConstantFalse %bool
    %twice = OpSpecConstantOp %uint IAdd %count %count
    %array = OpTypeArray %uint %twice
    %table = OpTypePointer CrossWorkgroup %array
    %one = OpConstant %uint 1
  )",
                                       .functions = storing(R"(
    %tables = OpBitcast %table %out
    %next = OpPtrAccessChain %table %tables %one
    %element = OpBitcast %global %next
    %to = OpConvertPtrToU %uint %element
    %from = OpConvertPtrToU %uint %out
    %bytes = OpISub %uint %to %from
    %more = OpIAdd %uint %bytes %id
    %value = OpSelect %uint %adds %more %bytes)")});
  EXPECT_EQ(secondResult(built(load(module))), 24);

  const Program program = load(module);
  const uint32_t count = 5;
  const uint8_t truth = 1;
  EXPECT_EQ(clSetProgramSpecializationConstant(program.get(), 9, sizeof count, &count), CL_INVALID_SPEC_ID);
  EXPECT_EQ(clSetProgramSpecializationConstant(program.get(), 7, sizeof truth, &truth), CL_INVALID_VALUE);
  EXPECT_EQ(clSetProgramSpecializationConstant(program.get(), 7, sizeof count, &count), CL_SUCCESS);
  EXPECT_EQ(clSetProgramSpecializationConstant(program.get(), 8, sizeof truth, &truth), CL_SUCCESS);
  EXPECT_EQ(secondResult(built(program)), 41);

  std::string given(module.size(), '\0');
  check(clGetProgramInfo(program.get(), CL_PROGRAM_IL, given.size(), given.data(), nullptr), "clGetProgramInfo");
  EXPECT_EQ(given, module);
  size_t size = 0;
  check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr), "clGetProgramInfo");
  Bytes binary(size);
  const uint8_t* bytes = binary.data();
  check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr),
        "clGetProgramInfo");
  const cl_device_id id = device_.id();
  const Program reloaded(clCreateProgramWithBinary(device_.context(), 1, &id, &size, &bytes, nullptr, nullptr),
                         clReleaseProgram);
  EXPECT_EQ(secondResult(built(reloaded)), 41);
}

TEST_F(Module, LinksWithSourceAndWithRepeatedDefinitions) {
  const std::string shared = R"(
    %twice = OpFunction %uint None %unary
    %x = OpFunctionParameter %uint
    %body = OpLabel
    %sum = OpIAdd %uint %x %x
    OpReturnValue %sum
    OpFunctionEnd)";
  const std::string repeatable = "OpDecorate %twice LinkageAttributes \"twice\" LinkOnceODR\n";
  const std::string unary = "%unary = OpTypeFunction %uint %uint\n";
  const Program library = compiled(load(assemble({"", repeatable, unary, shared})));
  const Program user = compiled(load(assemble(
      {.decorations = repeatable + "OpDecorate %offset LinkageAttributes \"offset\" Import\n",
       .declarations = unary,
       .functions =
           "%offset = OpFunction %uint None %unary\n%y = OpFunctionParameter %uint\nOpFunctionEnd\n" + shared +
           storing("%first = OpFunctionCall %uint %offset %id\n%value = OpFunctionCall %uint %twice %first")})));
  const char* source = "uint twice(uint); uint offset(uint x) { return twice(x) + 100; }";
  const Program helper =
      compiled({clCreateProgramWithSource(device_.context(), 1, &source, nullptr, nullptr), clReleaseProgram});
  const cl_program inputs[] = {library.get(), user.get(), helper.get()};
  EXPECT_EQ(secondResult({clLinkProgram(device_.context(), 0, nullptr, "", 3, inputs, nullptr, nullptr, nullptr),
                          clReleaseProgram}),
            204);
}

TEST_F(Module, NamesTheInstructionThatIsWrong) {
  EXPECT_THAT(failure(assemble({.functions = storing("%value = OpIAdd %uint %id %nowhere")})),
              HasSubstr("program.spv:26:1: error: the SPIR-V module is damaged"));
  EXPECT_THAT(failure(assemble({.functions = storing("%value = OpIAdd %uint %id %index")})), HasSubstr("damaged"));
  EXPECT_THAT(failure(assemble({.functions = storing("%value = OpFunctionCall %void %k %out")})), HasSubstr("error"));
  cl_int error = CL_SUCCESS;
  EXPECT_EQ(clCreateProgramWithIL(device_.context(), "kernel void k() {}..", 20, &error), nullptr);
  EXPECT_EQ(error, CL_INVALID_VALUE);
}

TEST_F(Module, RefusesADecorationWithoutATargetUnlessItIsAHint) {
  const auto losing = [](const std::string& decoration) {
    return fromLlvmSpirv({.decorations = "OpDecorate %lost " + decoration + "\n",
                          .functions = storing("%value = OpIAdd %uint %id %id")});
  };
  for (const char* decoration : {"SaturatedConversion", "FPRoundingMode RTP"})
    EXPECT_THAT(failure(losing(decoration)), HasSubstr("program.spv:10:1: error: the SPIR-V module is damaged"));
  EXPECT_EQ(secondResult(built(load(losing("FPFastMathMode Fast")))), 2);
}

TEST_F(Module, TruncatesAnIntegerToATruthValue) {
  const std::string module = fromLlvmSpirv({.functions = storing(R"(
    %even = OpIAdd %uint %id %id
    %odd = OpIAdd %uint %even %id
    %no = OpUConvert %bool %even
    %yes = OpUConvert %bool %odd
    %inner = OpSelect %uint %yes %odd %even
    %value = OpSelect %uint %no %id %inner)")});
  EXPECT_EQ(secondResult(built(load(module))), 3);
}

// Clang's modules skip the validator, so the reader meets the damage itself.
TEST_F(Module, NoDamageEndsTheCompiler) {
  std::string whole;
  for (const char* name : {"scan", "histogram", "warp_image"})
    whole += readFile(sourcePath("testdata/opencl/" + std::string(name) + ".cl"));
  whole = compileToSpirv(kClang, whole);
  for (uint64_t seed = 0; seed < sampleCount(300); ++seed) {
    Random random(seed);
    std::string module = whole;
    const size_t word = random.between(5, std::ssize(module) / 4 - 1) * 4;
    if (random.chance(10)) {
      module.resize(word);
      ASSERT_THAT(failure(module),
                  testing::AnyOf(HasSubstr("damaged"), HasSubstr("clCreateProgramWithIL failed with -30")))
          << "seed " << seed;
      continue;
    }
    module[word] = static_cast<char>(random.between(0, 255));
    const std::string log = failure(module);
    ASSERT_THAT(log, Not(testing::AnyOf(HasSubstr("internal"), HasSubstr("signal"), HasSubstr("the compiler"))))
        << "seed " << seed;
  }
}

TEST(Command, TranslatesAndCompilesAModuleToTheSameBlocksAsItsSource) {
  const std::string folder = makeScratchFolder();
  writeFile(folder + "/sobel.spv", compileToSpirv(kClang, readFile(sourcePath("testdata/opencl/sobel.cl"))));
  const CommandResult translated =
      runCl2cm({"translate", "sobel.spv", "-o", "sobel.cpp", "--report"}, {.folder = folder});
  EXPECT_EQ(translated.status, 0) << translated.err;
  EXPECT_THAT(readFile(folder + "/sobel.cpp"), HasSubstr(".select<"));
  EXPECT_THAT(translated.out, HasSubstr("OpLoad"));
  EXPECT_THAT(translated.out, Not(HasSubstr("gather")));
  for (const char* target : {"cpu", "tgllp"}) {
    const CommandResult compiled =
        runCl2cm({"compile", "sobel.spv", "--target", target, "-o", "out"}, {.folder = folder});
    EXPECT_EQ(compiled.status, 0) << compiled.err;
  }
}

}  // namespace
}  // namespace cl2cm::test
