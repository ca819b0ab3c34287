#include <png.h>

#include <array>
#include <nlohmann/json.hpp>

#include "tests/tools/fixture.h"

namespace cl2cm::test {
namespace {

class Check : public ToolTest {
 protected:
  CommandResult check(const std::string& kernel, const Words& options = {}) const {
    return cl2cm(Words{"check", dataPath("unhosted.cl"), "--kernel", kernel} + options);
  }

  void writeNpy(const std::string& name, const std::string& type, const std::string& shape, const std::string& bytes) {
    const std::string header = "{'descr': '" + type + "', 'fortran_order': False, 'shape': (" + shape + "), }\n";
    writeFile(path(name), std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + bytes);
  }
};

TEST_F(Check, TriesOddSizesAndReachesInteriorAndEdge) {
  const CommandResult result = check("slope");
  EXPECT_EQ(result.status, 0) << result.out << result.err;
  EXPECT_THAT(result.out, HasSubstr("ranges 128x32, 160x37, 5x3; interior and edge code both ran"));
  EXPECT_THAT(result.out, HasSubstr("3 agree, 0 differ"));
}

TEST_F(Check, FindsOneWrongElementAndSavesItForReplay) {
  const CommandResult result = check("wrong_when_odd", {"--save", "cases", "--json", "r.json"});
  EXPECT_EQ(result.status, 1) << result.out << result.err;
  EXPECT_THAT(result.out, HasSubstr("with --global 336 --arg count=333"));
  EXPECT_THAT(result.out, HasSubstr("out[332]"));
  EXPECT_EQ(nlohmann::json::parse(readFile(path("r.json"))).at("launches").at("differ"), 2);
  EXPECT_EQ(cl2cm({"replay", "cases/wrong_when_odd-2.case"}).status, 1);
  EXPECT_EQ(check("wrong_when_odd", {"--global", "336", "--arg", "count=332"}).status, 0);
}

TEST_F(Check, GivesTheSameInputsForTheSameSeed) {
  const auto finding = [&](const char* seed) {
    const std::string text = check("wrong_when_odd", {"--arg", "count=333", "--seed", seed}).out;
    return text.substr(0, text.find("reference:"));
  };
  const std::string first = finding("5");
  EXPECT_THAT(first, HasSubstr("out[332]"));
  EXPECT_EQ(finding("5"), first);
  EXPECT_NE(finding("6"), first);
}

TEST_F(Check, MakesValidIndicesAndGroupsAndExcusesRounding) {
  const CommandResult result = check("sparse_product", {"--kernel", "group_sums", "--kernel", "cancels"});
  EXPECT_EQ(result.status, 0) << result.out << result.err;
  EXPECT_THAT(result.out, HasSubstr("3 kernels, 9 launches: 9 agree"));
  EXPECT_THAT(result.out, HasSubstr("no further than other rounding moves them"));
}

TEST_F(Check, NamesWhatItNeedsInsteadOfRaisingAnAlarm) {
  const CommandResult race = check("races");
  EXPECT_EQ(race.status, 2);
  EXPECT_THAT(race.out,
              testing::ContainsRegex("unhosted.cl:[0-9]+ writes a part of out that another work-item writes"));
  const CommandResult key = check("needs_key");
  EXPECT_EQ(key.status, 2);
  EXPECT_THAT(key.out, HasSubstr("give --arg key=NUMBER"));
  EXPECT_EQ(check("needs_key", {"--arg", "key=7771", "--global", "64"}).status, 0);
  const CommandResult tooShort = check("wrong_when_odd", {"--arg", "count=64", "--arg", "out=10"});
  EXPECT_EQ(tooShort.status, 2);
  EXPECT_THAT(tooShort.out, HasSubstr("of out, which has 40"));
}

TEST_F(Check, TakesDataFromNumPyAndPngFiles) {
  writeNpy("in.npy", ">u2", "5,", std::string("\0\1\0\2\0\3\0\xc8\0\5", 10));
  const CommandResult array = check("marks_value", {"--arg", "in=in.npy"});
  EXPECT_THAT(array.out, HasSubstr("out[3] is 1, the reference has 0; 1 of"));
  EXPECT_THAT(array.out, HasSubstr("ranges 5;"));

  std::array<uint8_t, 7 * 3 * 3> pixels{};
  pixels[(2 * 7 + 4) * 3] = 255;
  png_image picture{.version = PNG_IMAGE_VERSION, .width = 7, .height = 3, .format = PNG_FORMAT_RGB};
  ASSERT_TRUE(png_image_write_to_file(&picture, path("in.png").c_str(), 0, pixels.data(), 0, nullptr));
  const CommandResult image = check("marks_red", {"--arg", "src=in.png"});
  EXPECT_THAT(image.out, HasSubstr("dst(4,2).r is 0, the reference has 255"));
  EXPECT_THAT(image.out, HasSubstr("ranges 7x3;"));
}

TEST_F(Check, JudgesEditedCm) {
  ASSERT_EQ(cl2cm({"translate", dataPath("unhosted.cl"), "--kernel", "slope", "-o", "slope.cpp"}).status, 0);
  const Words options{"--cm", "slope.cpp", "--backend", "cm-emu", "--arg", "width=101", "--arg", "height=37"};
  const CommandResult right = check("slope", options);
  EXPECT_EQ(right.status, 0) << right.out << right.err;

  std::string text = readFile(path("slope.cpp"));
  ASSERT_THAT(text, HasSubstr("+ 17"));
  writeFile(path("slope.cpp"), text.replace(text.rfind("+ 17"), 4, "+ 18"));
  const CommandResult wrong = check("slope", options);
  EXPECT_EQ(wrong.status, 1) << wrong.out << wrong.err;
  EXPECT_THAT(wrong.out, HasSubstr("by up to"));
}

TEST_F(Check, SaysWhichExtensionTheReferenceLacks) {
  if (!poclIsOld()) GTEST_SKIP() << "this POCL lacks none of them";
  writeFile(path("k.cl"), "kernel void k(global int* x) { x[get_global_id(0)] = intel_sub_group_shuffle(1, 0); }");
  const CommandResult result = cl2cm({"check", "k.cl", "--global", "64"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.out, HasSubstr("it lacks cl_intel_subgroups; name one that has it"));
  writeFile(path("k.cl"), "kernel void k(global int* x) { x[get_global_id(0)] = *(int*)(x + 64); }");
  EXPECT_THAT(cl2cm({"check", "k.cl", "--global", "64", "-cl-std=CL2.0"}).out, HasSubstr("lacks much of OpenCL C 2.0"));
}

TEST_F(Check, ExplainsBadInput) {
  writeFile(path("bad.cl"), "kernel void k() { oops }");
  writeFile(path("bad.png"), "\x89PNG");
  writeNpy("short.npy", "<f4", "1000,", "abcd");
  writeNpy("fraction.npy", "<f4", "1,", std::string("\0\0\0\x3f", 4));
  const Words file{"check", dataPath("unhosted.cl"), "--kernel", "wrong_when_odd"};
  for (const auto& [words, message] : std::vector<std::pair<Words, std::string>>{
           {{"check", "absent.cl"}, "cannot read absent.cl"},
           {{"check", "bad.cl"}, "bad.cl:1:19: error"},
           {file + Words{"--kernel", "absent"}, "has no kernel absent"},
           {file + Words{"--arg", "absent=1"}, "has an argument absent"},
           {file + Words{"--arg", "count=1.5"}, "--arg count takes a number of type int"},
           {file + Words{"--arg", "in=bad.png"}, "cannot read bad.png"},
           {file + Words{"--arg", "in=short.npy"}, "it is cut short"},
           {file + Words{"--arg", "in=fraction.npy"}, "holds 0.5 at index 0, which is no value of int"},
           {file + Words{"--global", "0"}, "expected X[,Y[,Z]]"},
           {file + Words{"--global", "100000,100000,100000"}, "too large"},
           {file + Words{"--cm", "bad.cl"}, "has no launch contract"}}) {
    const CommandResult result = cl2cm(words);
    EXPECT_EQ(result.status, 2) << message;
    EXPECT_THAT(result.out + result.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace cl2cm::test
