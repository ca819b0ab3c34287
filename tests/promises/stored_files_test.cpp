// What an earlier release stored opens whole. See data/README.md.
#include <nlohmann/json.hpp>

#include "tests/tools/fixture.h"

namespace cl2cm::test {
namespace {

using Json = nlohmann::json;

class Stored : public ToolTest {
 protected:
  Stored() {
    command({"mkdir", "include", "cm"});
    copy("stored.cl", "stored.cl");
    copy("stored_step.h", "include/stored_step.h");
  }

  static std::string stored(const std::string& name) { return sourcePath("tests/promises/data/0.1.0/" + name); }
  void copy(const std::string& name, const std::string& to) const { writeFile(path(to), readFile(stored(name))); }

  // No kernel can come from anywhere but a library.
  CommandResult withoutCompiler(const Words& words) const {
    command({"sh", "-c", "mkdir -p bin lib/cl2cm; cp \"$0\"/bin/cl2cm bin; cp \"$0\"/lib/cl2cm/*.so lib/cl2cm",
             buildPath("")});
    return command(Words{path("bin/cl2cm")} + words, {"CL2CM_CACHE_DIR=" + path("empty-cache")});
  }

  const Words fromSource{"options:-I include -D SCALE=2", "source:stored.cl"};
  const Words everyKernel{"buffer:scale", "print", "buffer:reverse", "print", "rgba:paint"};
  const std::string printed = "206\n62\n";
};

TEST_F(Stored, ProgramBinaryBuildsWithoutItsHeader) {
  const CommandResult result = cl2cm(Words{"diff"} + host(Words{"binary:" + stored("stored.clbin")} + everyKernel));
  EXPECT_EQ(result.out, printed);
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST_F(Stored, CmRunsByItsContract) {
  for (const char* kernel : {"scale", "reverse", "paint"})
    copy("translated.cpp.txt", std::string("cm/") + kernel + ".cpp");
  const Words diff{"diff", "--backend", "cm-emu", "--override", "cm", "--levels", "0"};
  CommandResult result = cl2cm(diff + host(fromSource + everyKernel));
  EXPECT_EQ(result.out, printed);
  EXPECT_EQ(result.status, 0) << result.err;
  for (const std::string kernel : {"scale", "reverse", "paint"}) {
    EXPECT_THAT(result.err, HasSubstr("kernel " + kernel + " runs from"));
  }
}

TEST_F(Stored, DumpedCmStillFindsItsKernel) {
  std::string edited = readFile(stored("dumped.cpp.txt"));
  edited.replace(edited.find("200"), 3, "700");
  writeFile(path("cm/scale.cpp"), edited);
  const CommandResult result = cl2cm(Words{"run", "--backend", "cm-emu", "--override", "cm"} +
                                     host(fromSource + Words{"buffer:scale", "print"}));
  EXPECT_EQ(result.out, "706\n") << result.err;
}

TEST_F(Stored, CmCompilesForAGpu) {
  copy("translated.cpp.txt", "stored.cpp");
  const CommandResult result = cl2cm({"compile", "stored.cpp", "--target", "tgllp", "-o", "stored.isa"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(readFile(path("stored.isa")), testing::StartsWith("CISA"));
}

#ifdef __x86_64__
TEST_F(Stored, LibraryIsCalledThroughItsHeader) {
  copy("libstored.so", "libstored.so");
  copy("libstored.h.txt", "libstored.h");
  const CommandResult built = command({CL2CM_C_COMPILER, "-I.", sourcePath("tests/promises/data/stored_caller.c"),
                                       "-L.", "-lstored", "-Wl,-rpath," + path("")});
  ASSERT_EQ(built.status, 0) << built.err;
  EXPECT_EQ(command({path("a.out")}).out, "0 206\n0 62\n0 4 2 255\n");

  // A program may include the headers of two releases, which share their types.
  ASSERT_EQ(cl2cm({"compile", dataPath("called.cl"), "--target", "cpu", "--cpu", "host", "-o", "libnew.so"}).status, 0);
  writeFile(path("both.c"), "#include \"libstored.h\"\n#include \"libnew.h\"\n");
  EXPECT_EQ(command({CL2CM_C_COMPILER, "-fsyntax-only", "both.c"}).err, "");
}

TEST_F(Stored, LibraryServesAHostWithoutTheCompiler) {
  const CommandResult bySource =
      withoutCompiler(Words{"run", "--library", stored("libstored.so")} + host(fromSource + everyKernel));
  EXPECT_EQ(bySource.out, printed);
  EXPECT_EQ(bySource.status, 0) << bySource.err;
  const CommandResult asBinary =
      withoutCompiler(Words{"run"} + host(Words{"binary:" + stored("libstored.so")} + everyKernel));
  EXPECT_EQ(asBinary.out, printed);
  EXPECT_EQ(asBinary.status, 0) << asBinary.err;
}
#endif

TEST_F(Stored, RecordingTakesMoreRunsAndBecomesALibrary) {
  copy("stored.recording", "r");
  const Words later = Words{"options:", "source:" + dataPath("planted.cl"), "buffer:count"};
  ASSERT_EQ(cl2cm(Words{"run", "--record", "r"} + host(later)).status, 0);
  const CommandResult compiled = cl2cm({"compile", "r", "--target", "cpu", "--cpu", "host", "-o", "k.so"});
  ASSERT_EQ(compiled.status, 0) << compiled.err;
  const CommandResult result =
      withoutCompiler(Words{"run", "--library", "k.so"} + host(fromSource + everyKernel + later));
  EXPECT_EQ(result.out, printed);
  EXPECT_EQ(result.status, 0) << result.err;
}

TEST_F(Stored, CaseReplaysWithItsResultOrANewOne) {
  for (const Words& options : {Words{}, Words{"--reference", "pocl"}, Words{"--backend", "cm-emu"}}) {
    const CommandResult result = cl2cm(Words{"replay", stored("stored.case")} + options);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.out, HasSubstr("part[17] is 9, the reference has 8.5; 1 of 512 values")) << result.err;
    EXPECT_THAT(result.out, HasSubstr("out[529] is 1091567616, the reference has 1091043328; 1 of 1024 values"));
  }
  EXPECT_EQ(cl2cm({"replay", stored("stored.case"), "--abs", "0.5", "--int", "524288"}).status, 0);
}

// Times, names of devices and wording may change. Kernels are matched by name.
void expectHolds(const Json& now, const Json& before, const std::string& where) {
  if (before.is_object()) {
    for (const auto& [key, value] : before.items()) {
      ASSERT_TRUE(now.contains(key)) << where << "." << key;
      expectHolds(now[key], value, where + "." + key);
    }
  } else if (where == ".kernels") {
    ASSERT_EQ(now.size(), before.size());
    for (const Json& kernel : before) {
      const auto found = std::ranges::find_if(now, [&](const Json& each) { return each["name"] == kernel["name"]; });
      ASSERT_NE(found, now.end()) << kernel["name"];
      expectHolds(*found, kernel, "kernel");
    }
  } else if (before.is_array() && where != ".command") {
    ASSERT_EQ(now.size(), before.size()) << where;
    for (size_t i = 0; i < before.size(); ++i) expectHolds(now[i], before[i], where + "[]");
  } else if (testing::Value(where, testing::ContainsRegex("(command|reference|reason|[sS]econds|speedUp)$"))) {
    EXPECT_EQ(now.type(), before.type()) << where;
  } else {
    EXPECT_EQ(now, before) << where;
  }
}

// Only users' scripts read a report, so the same run must still give each of its fields.
TEST_F(Stored, JsonReportKeepsEveryField) {
  if (!poclIsOld()) GTEST_SKIP() << "the stored run had a reference without RG images";
  cl2cm(Words{"diff", "--save", ".", "--json", "r.json"} +
        host(fromSource + Words{"buffer:scale", "overlap:faulty", "rg:paint"}));
  expectHolds(Json::parse(readFile(path("r.json"))), Json::parse(readFile(stored("stored.json"))), "");
}

}  // namespace
}  // namespace cl2cm::test
