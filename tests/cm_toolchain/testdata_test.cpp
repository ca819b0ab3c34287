// The golden CM of every testdata kernel goes through Intel's back end.
#include <gtest/gtest.h>

#include "common/gpu_binary/cisa_container.h"
#include "tests/support/files.h"
#include "tests/support/launches.h"
#include "translator/gpu/gpu_compiler.h"
#include "translator/gpu/gpu_cost.h"

namespace cl2cm::toolchain {
namespace {

CmSource goldenOf(const std::string& kernel) {
  return readCmSource(kernel + ".cpp", test::readFile(test::sourcePath("testdata/expected_cm/" + kernel + ".cpp")));
}

class Container : public testing::TestWithParam<std::string> {};

TEST_P(Container, TakesWhatTheBackEndBinds) {
  const CmSource source = goldenOf(GetParam());
  const CmContract& contract = source.contracts.at(0);
  for (const char* target : {"tgllp", "skl"}) {
    SCOPED_TRACE(target);
    const GpuBinary binary = compileForGpu(source, *findGpuTarget(target), {.wantsAssembly = true});
    const CisaKernel kernel = readCisa(binary.container).at(0);
    EXPECT_FALSE(kernel.machineCode.empty());
    EXPECT_EQ(countAssembly(binary.assemblies.at(contract.kernel).text, 1).spillBytes, 0u);
    EXPECT_GE(kernel.slmBytes, contract.slmBytes);
    ASSERT_EQ(kernel.inputs.size(), contract.params.size());
    for (size_t i = 0; i < contract.params.size(); ++i) {
      const CmParam& param = contract.params[i];
      EXPECT_EQ(kernel.inputs[i].kind == CisaInput::Surface, param.isSurface()) << param.name;
      EXPECT_EQ(kernel.inputs[i].size, param.isSurface() ? 4 : param.size) << param.name;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Container, testing::ValuesIn(test::testKernelNames()),
                         [](const auto& info) { return info.param; });

TEST(GpuCost, TilesBeatIntelsOpenClCompiler) {
  const GpuTarget& target = *findGpuTarget("tgllp");
  for (const char* name : {"transpose_bytes", "box_filter_rgb"}) {
    const CmSource source = goldenOf(name);
    const GpuCost ours =
        cmCost(source, source.contracts.at(0), target, compileForGpu(source, target, {.wantsAssembly = true}));
    const std::optional<GpuCost> peer =
        openClCost(assembleOpenCl(test::readFile(test::findTestKernel(name).path), "", target), name);
    ASSERT_TRUE(peer.has_value()) << name;
    EXPECT_LE(ours.messagesPerItem(), peer->messagesPerItem() / 8) << name;
    EXPECT_LE(ours.instructionsPerItem(), peer->instructionsPerItem() / 2) << name;
  }
}

}  // namespace
}  // namespace cl2cm::toolchain
