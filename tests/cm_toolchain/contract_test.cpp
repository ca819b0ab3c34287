#include <gmock/gmock.h>

#include "common/contract/cm_contract.h"

namespace cl2cm {
namespace {

CmContract everyKind() {
  using enum CmParamKind;
  return {.kernel = "blur",
          .unitSize = {32, 8, 1},
          .threadsPerGroup = 4,
          .slmBytes = 512,
          .assumes = {.localSize = {32, 8, 1},
                      .hasGlobalOffset = true,
                      .args = {{.channelOrder = 0x10b5, .channelType = 0x10d2},
                               {.aliasClass = 0},
                               {.aliasClass = 2, .value = -3}}},
          .params = {{.name = "rows", .kind = ViewRows, .index = 2},
                     {.name = "in", .kind = Buffer},
                     {.name = "view", .kind = View, .arg = 1, .pitch = {{3, {{2}, {2, 4, 2}}}, {-1, {}, 0}}},
                     {.name = "table", .kind = Table, .bytes = std::vector<uint8_t>(100, 0xa7)},
                     {.name = "scratch", .kind = Scratch, .size = 4096},
                     {.name = "log", .kind = Printf},
                     {.name = "radius", .kind = Value, .arg = 2, .index = 6, .size = 2},
                     {.name = "start", .kind = BufferOffset, .arg = 1},
                     {.name = "address", .kind = BufferAddress, .arg = 1, .size = 8},
                     {.name = "pitch", .kind = ImageField, .index = 3},
                     {.name = "height", .kind = GlobalSize, .index = 1},
                     {.name = "left", .kind = GlobalOffset},
                     {.name = "base", .kind = UnitBase, .index = 2},
                     {.name = "across", .kind = LocalSize, .index = 1},
                     {.name = "dimensions", .kind = WorkDim}}};
}

std::string textOf(const CmContract& contract) {
  return formatCmContract(contract) + "void f();\n" + formatCmTables(contract);
}

TEST(CmContract, SurvivesItsText) {
  EXPECT_THAT(parseCmContracts(textOf(everyKind())), testing::ElementsAre(everyKind()));
  const CmContract anySize{.kernel = "k", .threadsPerGroup = 32, .lanes = 32, .assumes = {.localSize = kAnyLocalSize}};
  EXPECT_THAT(parseCmContracts(textOf(anySize)), testing::ElementsAre(anySize));
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : textOf(everyKind())) windows += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_THAT(parseCmContracts(windows), testing::ElementsAre(everyKind()));
}

TEST(CmContract, NamesTheLineOfAMistake) {
  const char* const edits[][3] = {
      {"contract 2", "contract 3", "line 1: this release reads contracts up to version 2"},
      {"threads=4", "threads=400", "line 2: the thread count 400 is out of range"},
      {"unit=32,8,1", "unit=32,0,1", "unit may not be zero"},
      {"slm=512", "slim=512", "unknown field 'slim'"},
      {"buffer arg=0", "buffer arg=3", "argument 3 is out of range"},
      {"bytes=2", "bytes=3", "a power of two"},
      {"bytes=2", "bytes=256", "up to 128"},
      {"view=view", "view=in", "in is no view"},
      {"// end of contract", "", "expected '// end of contract'"},
      {"cl2cm table", "a table", "bytes of table table are missing"},
  };
  for (const auto& [from, to, message] : edits) {
    std::string text = textOf(everyKind());
    text.replace(text.find(from), std::string_view(from).size(), to);
    EXPECT_THAT([&] { parseCmContracts(text); }, testing::ThrowsMessage<CmContractError>(testing::HasSubstr(message)));
  }
}

}  // namespace
}  // namespace cl2cm
