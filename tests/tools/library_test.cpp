// cl2cm compile --target cpu, and hosts that are served from its libraries.
#include "tests/tools/fixture.h"

namespace cl2cm::test {
namespace {

class Library : public ToolTest {
 protected:
  // An installation of the runtime alone.
  Library() {
    command({"mkdir", "-p", "bin", "lib/cl2cm"});
    command({"cp", buildPath("bin/cl2cm"), "bin"});
    command({"cp", buildPath("lib/cl2cm/libcl2cm.so"), buildPath("lib/cl2cm/libcl2cm-observers.so"), "lib/cl2cm"});
  }

  CommandResult withoutCompiler(const Words& words) const {
    return command(Words{path("bin/cl2cm")} + words, {"CL2CM_CACHE_DIR=" + path("empty-cache")});
  }

  void compile(const std::string& input, const Words& options) const {
    const CommandResult result = cl2cm(Words{"compile", input, "--target", "cpu"} + options);
    ASSERT_EQ(result.status, 0) << result.err;
  }

  const Words fromSource{"options:-I " + dataPath("") + " -D SCALE=2", "source:" + dataPath("shipped.cl")};
};

TEST_F(Library, IsCalledFromC) {
  compile(dataPath("called.cl"), {"-o", "libcalled.so", "--local-size", "32", "--arg", "dst=r,unorm_int8"});
  const CommandResult built = command(
      {CL2CM_C_COMPILER, "-Wall", "-Werror", "-I.", dataPath("caller.c"), "-L.", "-lcalled", "-Wl,-rpath," + path("")});
  ASSERT_EQ(built.status, 0) << built.err;
  EXPECT_EQ(command({path("a.out")}).out,
            "separate 0 0\nin place 0 1 9 9 6\ngroups 0 496 1520\ntoo much local 1\nother local size 1\nuneven 1\n"
            "image 0 2 0\nother format 1\n");
  EXPECT_EQ(command({CL2CM_C_COMPILER, "-xc++", "-fsyntax-only", "libcalled.h"}).err, "");
}

TEST_F(Library, ServesAHostWithoutTheCompiler) {
  compile(dataPath("shipped.cl"), {"-o", "k.so", "-DSCALE=2", "--cpu", "host"});
  const Words steps{"buffer:count", "print", "buffer:reverse", "print"};
  const Words run{"run", "--library", "k.so"};
  EXPECT_EQ(withoutCompiler(run + host(fromSource + steps)).out, "6\n62\n");
  EXPECT_EQ(withoutCompiler(Words{"run"} + host(Words{"binary:k.so"} + steps)).out, "6\n62\n");
  EXPECT_THAT(withoutCompiler(Words{"run"} + host(fromSource + steps)).err, HasSubstr("shipped.cl failed with -3"));
  EXPECT_THAT(withoutCompiler({"translate", "k.cl"}).err, HasSubstr("install the cl2cm-compiler package"));

  const Words otherSize = host(fromSource + Words{"local:16", "buffer:reverse", "print"});
  EXPECT_THAT(withoutCompiler(run + otherSize).err,
              HasSubstr("(local size 16,1,1), and the compiler is not installed"));
  EXPECT_EQ(cl2cm(run + otherSize).out, "14\n");
}

TEST_F(Library, ServesNoOtherProgram) {
  compile(dataPath("shipped.cl"), {"-o", "k.so", "-DSCALE=2", "--cpu", "host", "--kernel", "count"});
  const Words run{"run", "--library", "k.so"};
  const Words steps{"source:" + dataPath("shipped.cl"), "buffer:count", "print"};
  EXPECT_EQ(cl2cm(run + host(Words{"options:-I " + dataPath("") + " -DSCALE=5"} + steps)).out, "15\n");
  writeFile(path("shipped_step.h"), "#define STEP 50\n");
  EXPECT_EQ(cl2cm(run + host(Words{"options:-I . -DSCALE=2"} + steps)).out, "100\n");

  std::string bytes = readFile(path("k.so"));
  bytes[bytes.find("cl2cm library 1") + 200] ^= 1;
  writeFile(path("k.so"), bytes);
  EXPECT_THAT(cl2cm(Words{"run"} + host({"binary:k.so"})).err, HasSubstr("failed with -42"));
}

TEST_F(Library, HoldsTheVariantsOfRecordedRuns) {
  const Words first = fromSource + Words{"local:16", "buffer:reverse", "print"};
  const Words second{"options:", "source:" + dataPath("planted.cl"), "rg:one_pixel", "overlap:through_part", "print"};
  for (const Words& steps : {first, second}) ASSERT_EQ(cl2cm(Words{"run", "--record", "r"} + host(steps)).status, 0);
  compile("r", {"-o", "k.so", "--cpu", "host"});
  const CommandResult result = withoutCompiler(Words{"run", "--library", "k.so"} + host(first + second));
  EXPECT_EQ(result.out, "14\n6\n") << result.err;
}

TEST_F(Library, IsBuiltFromAVersion1Recording) {
  compile(dataPath("version1.recording"), {"-o", "k.so", "--cpu", "host"});
  EXPECT_EQ(withoutCompiler(Words{"run"} + host({"binary:k.so", "local:16", "buffer:reverse", "print"})).out, "14\n");
}

TEST_F(Library, LeavesExistingFilesWhole) {
  writeFile(path("k.so"), "old");
  writeFile(path("bad.cl"), "kernel void f() { oops; }");
  EXPECT_THAT(cl2cm({"compile", "bad.cl", "--target", "cpu", "-o", "k.so"}).err, HasSubstr("bad.cl:1:19: error"));
  writeFile(path("k.h"), "mine");
  EXPECT_EQ(cl2cm({"compile", dataPath("called.cl"), "--target", "cpu", "-o", "k.so"}).status, 1);
  EXPECT_EQ(readFile(path("k.so")) + readFile(path("k.h")), "oldmine");
}

}  // namespace
}  // namespace cl2cm::test
