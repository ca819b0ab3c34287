// The route to GPU binaries: its checks, its counts, and what it says when a tool lets it down.
#include "translator/gpu/gpu_compiler.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "common/gpu_binary/cisa_container.h"
#include "tests/cm_toolchain/cm_text.h"
#include "tests/support/files.h"
#include "translator/gpu/gpu_cost.h"

namespace cl2cm::toolchain {
namespace {

using testing::HasSubstr;

const GpuTarget& kTarget = *findGpuTarget("tgllp");

CmSource sourceOf(const std::string& body) { return readCmSource("edited.cpp", test::cmKernel("k", body)); }

std::string failureOf(const CmSource& source) {
  try {
    compileForGpu(source, kTarget);
  } catch (const ToolchainError& error) {
    return error.what();
  }
  return "no failure";
}

// Puts a shell script before the real tools, or with no script, hides them all.
class FakeTool {
 public:
  FakeTool(const std::string& name, const std::string& script) : path_(getenv("PATH")) {
    const std::string folder = test::makeScratchFolder();
    test::writeFile(folder + "/" + name, "#!/bin/sh\n" + script + "\n");
    if (!script.empty()) chmod((folder + "/" + name).c_str(), 0755);
    setenv("PATH", (script.empty() ? folder : folder + ":" + path_).c_str(), 1);
  }
  ~FakeTool() { setenv("PATH", path_.c_str(), 1); }

 private:
  std::string path_;
};

TEST(GpuCompiler, ContainerHasTheContractsParameters) {
  const CmSource source = sourceOf("cm_slm_init(1024); write(memory, 16 * cm_local_id(0), ramp);");
  const std::string container = compileForGpu(source, kTarget).container;
  const std::vector<CisaKernel> kernels = readCisa(container);
  ASSERT_EQ(kernels.size(), 1u);
  ASSERT_EQ(kernels[0].inputs.size(), 3u);
  EXPECT_TRUE(kernels[0].inputs[1].kind == CisaInput::Surface);
  EXPECT_FALSE(kernels[0].inputs[2].kind == CisaInput::Surface);
  EXPECT_EQ(kernels[0].slmBytes, 1024u);
  EXPECT_EQ(kernels[0].inputBytes, 3 * 4 + 12u) << "the driver writes the local id as three dwords";

  for (const auto change : std::initializer_list<void (*)(CmContract&)>{
           [](CmContract& c) { c.params[2].size = 8; }, [](CmContract& c) { c.params[1].kind = CmParamKind::WorkDim; },
           [](CmContract& c) { c.params.pop_back(); }, [](CmContract& c) { c.slmBytes = 4096; }}) {
    CmContract other = source.contracts[0];
    change(other);
    EXPECT_THROW(checkAgainstContract(kernels, other), ToolchainError);
  }
  for (size_t size = 0; size < container.size(); size += 7)
    EXPECT_THROW(readCisa(container.substr(0, size)), ToolchainError);

  const std::string file = test::makeScratchFolder() + "/k.isa";
  test::writeFile(file, container);
  const FakeTool cmc("cmc", "test \"$2\" = -march=tgllp && cp '" + file + "' \"$4\"");
  const GpuBinary fromCmc = compileForGpu(sourceOf("only cmc would take this"), kTarget);
  EXPECT_EQ(fromCmc.container, container);
  EXPECT_TRUE(fromCmc.suitsJit);
}

TEST(GpuCompiler, TakesALongChainOfChoicesAmongVariables) {
  EXPECT_EQ(
      failureOf(sourceOf("int a = n * 3, b = n * 5, c = n * 7, d = n * 9, e = n * 11;"
                         "ramp += n == 0 ? a : n == 1 ? b : n == 2 ? c : n == 3 ? d : e; write(memory, 0, ramp);")),
      "no failure");
}

TEST(GpuCompiler, CountsTheInteriorPath) {
  std::string text =
      test::cmKernel("k", "if (n < 0) return k_edge(memory, n); read(memory, 64 * n, ramp); write(memory, 0, ramp);");
  text.insert(text.find("extern"),
              "inline void k_edge(SurfaceIndex s, int n) { while (n++) write(s, 16 * n, vector<int, 4>(n)); }\n");
  const CmSource source = readCmSource("k.cpp", text);
  const GpuBinary binary = compileForGpu(source, kTarget, {.wantsAssembly = true});
  EXPECT_TRUE(countAssembly(binary.assemblies.at("k").text, 1).hasLoop);
  const GpuCost interior = cmCost(source, source.contracts[0], kTarget, binary);
  EXPECT_EQ(interior.messages, 2u);
  EXPECT_FALSE(interior.hasLoop);
  EXPECT_EQ(interior.spillBytes, 0u);
  EXPECT_GT(interior.instructions, interior.messages);
}

TEST(GpuCompiler, SeesSpills) {
  const CmSource source = sourceOf(
      "matrix<int, 48, 16> a, b;\n#pragma unroll\nfor (int i = 0; i < 48; ++i) { read(memory, 64 * i, a.row(i)); "
      "read(memory, 64 * (i + n), b.row(i)); }\n"
      "while (n--) { a += b; b ^= a; }\n#pragma unroll\nfor (int i = 0; i < 48; ++i) write(memory, 64 * i, b.row(i));");
  GpuBinary binary = compileForGpu(source, kTarget, {.wantsAssembly = true});
  EXPECT_GT(countAssembly(binary.assemblies.at("k").text, 1).spillBytes, 0u);
  EXPECT_TRUE(binary.lacksSpillSpace("k"));
  binary.suitsJit = true;
  EXPECT_FALSE(binary.lacksSpillSpace("k"));
}

std::string assemblyOf(const std::string& body) {
  return compileForGpu(sourceOf(body), kTarget, {.wantsAssembly = true}).assemblies.at("k").text;
}

TEST(GpuCompiler, FusesOnlyWhatOneExpressionAllows) {
  const auto fuses = [](const std::string& statements) {
    return assemblyOf("vector<float, 16> a, b; read(memory, 0, a); read(memory, 64, b); " + statements +
                      " write(memory, 0, a);")
               .find(" mad ") != std::string::npos;
  };
  EXPECT_TRUE(fuses("a = a * b + b;"));
  EXPECT_TRUE(fuses("a = b - a * b;"));
  EXPECT_TRUE(fuses("a = a[0] * b[1] + b[2];"));
  EXPECT_TRUE(fuses("a = cm_fma(a, b, b);"));
  EXPECT_FALSE(fuses("vector<float, 16> product = a * b; a = product + b;"));
  EXPECT_FALSE(fuses("float product = a[0] * b[1]; a = product + b[2];"));
}

TEST(GpuCompiler, KeepsPlainArraysInRegisters) {
  EXPECT_THAT(assemblyOf("int few[4] = {7, n, 9, 2}; few[n & 3] += kRamp_k[n & 15]; ramp = few[n >> 30 & 3]; "
                         "write(memory, 0, ramp);"),
              HasSubstr("r[a0"));
}

TEST(GpuCompiler, SetsTheDenormalModeThatTheKernelAsksFor) {
  constexpr const char* kKeepingBits = "0x4C0";
  CmSource source = sourceOf("write(memory, 0, vector<float, 16>(ramp * 1e-40f * n));");
  EXPECT_THAT(compileForGpu(source, kTarget, {.wantsAssembly = true}).assemblies.at("k").text,
              testing::Not(HasSubstr(kKeepingBits)));
  source.text.insert(source.text.find("void k("), "_GENX_FLOAT_CONTROL_(CM_RTE | CM_DENORM_ALLOW) ");
  EXPECT_THAT(compileForGpu(source, kTarget, {.wantsAssembly = true}).assemblies.at("k").text, HasSubstr(kKeepingBits));
}

TEST(GpuCompiler, InlinesCallsOnRarePaths) {
  EXPECT_EQ(failureOf(sourceOf(R"(
    auto step = [](SurfaceIndex from, vector<int, 16>& v, int at) {
      for (int i = 0; i < at; ++i) { read(from, 64 * i, v); write(from, 64 * at, v); read(from, 16 * i, v); write(from, 0, v); }
    };
    vector<int, 16> v = 0;
    if (n & 1) if (n & 2) if (n & 4) if (n & 8) if (n & 16) if (n & 32) if (n & 64) if (n & 128) {
      step(memory, v, n);
      step(memory, v, n / 2);
    })")),
            "no failure");
}

TEST(GpuCompiler, RefusesFaultyText) {
  EXPECT_THAT(failureOf(sourceOf("nonsense;")), HasSubstr("edited.cpp:12:1: error"));
  EXPECT_THAT(failureOf(sourceOf("cm_slm_init(2048);")), HasSubstr("slm=1024"));
  EXPECT_THAT(failureOf(sourceOf("int elsewhere(); ramp = elsewhere();")), HasSubstr("recursive or not defined"));
  EXPECT_THAT(failureOf(sourceOf("static int calls; ramp = ++calls; write(memory, 0, ramp);")),
              HasSubstr("cannot be kept in registers"));
  CmSource source = sourceOf("");
  source.text.replace(source.text.find("int n)"), 3, "short");
  EXPECT_THAT(failureOf(source),
              HasSubstr("do not fit its contract, which has (SurfaceIndex memory, SurfaceIndex image, 4-byte n)"));
  EXPECT_THROW(readCmSource("bare.cpp", "void k() {}"), ToolchainError);
}

TEST(GpuCompiler, NamesTheCauseAndRemedyWhenAToolFails) {
  const char* const cases[][3] = {
      {"ocloc", "", "install the package intel-opencl-icd"},
      {"ocloc", "kill -KILL $$", "crashed"},
      {"ocloc", "echo 'only ze binary format is supported'; exit 1", "too new to build for CmDevice"},
      {"ocloc", "printf '\\177ELF' > kernel.gen", "too new for that format"},
      {"ocloc", "true", "did not write"},
  };
  for (const auto& [name, script, message] : cases) {
    const FakeTool tool(name, script);
    EXPECT_THAT(failureOf(sourceOf("")), HasSubstr(message));
  }
  {
    const FakeTool echoing("ocloc", "echo \"Command was: $*\"; exit 1");
    EXPECT_THAT(failureOf(sourceOf("")), testing::Not(HasSubstr("too new")));
  }
  {
    const FakeTool cmc("cmc", "echo 'its own words'; exit 1");
    EXPECT_THAT(failureOf(sourceOf("nonsense;")),
                testing::ContainsRegex("edited.cpp:12.*cmc failed too:.its own words"));
  }
  const FakeTool hanging("ocloc", "exec sleep 60");
  setenv("CL2CM_CM_TIME_LIMIT", "1", 1);
  EXPECT_THAT(failureOf(sourceOf("")), HasSubstr("did not finish in 1 s; raise CL2CM_CM_TIME_LIMIT"));
  unsetenv("CL2CM_CM_TIME_LIMIT");
}

}  // namespace
}  // namespace cl2cm::toolchain
