// Source as people save and name it, and source that is too large, through the whole command.
#include "tests/tools/fixture.h"

namespace cl2cm::test {
namespace {

using namespace std::string_literals;

class Input : public ToolTest {
 protected:
  CommandResult translate(const std::string& source) const {
    writeFile(path("in.cl"), source);
    return cl2cm({"translate", "in.cl"});
  }

  static std::string withComment(const std::string& comment) {
    return "#define THREE \\\n  3\nkernel void k(global int* out) {\n  // " + comment +
           "\n  out[get_global_id(0)] = THREE * get_global_id(0);\n}\n";
  }
};

TEST_F(Input, EveryFormGivesTheSameCmAndResult) {
  const std::string plain = withComment("note");
  std::string crlf;
  std::string utf16 = "\xFF\xFE";
  for (const char c : plain) crlf += c == '\n' ? "\r\n"s : std::string{c};
  for (const char c : crlf) utf16 += {c, '\0'};
  for (const auto& [form, utf8] :
       std::vector<std::pair<std::string, std::string>>{{crlf, plain},
                                                        {utf16, plain},
                                                        {"\xEF\xBB\xBF" + plain, plain},
                                                        {plain + '\0', plain},
                                                        {plain.substr(0, plain.size() - 1), plain}}) {
    const std::string expected = translate(utf8).out;
    ASSERT_THAT(expected, HasSubstr("_GENX_MAIN_"));
    EXPECT_EQ(translate(form).out, expected);
    EXPECT_EQ(cl2cm(Words{"run"} + host({"source:in.cl", "buffer:k", "print"})).out, "3\n");
  }
}

TEST_F(Input, LiteralsKeepTheirBytesAndCommentsStayHarmless) {
  for (const std::string text : {"d\xE9j\xE0 vu", "\xD6\xD0\xCE\xC4", "d\xC3\xA9j\xC3\xA0", "\xEF\xBB\xBF\x1A"}) {
    writeFile(path("in.cl"), "kernel void k(global int* out) {\n  /* " + text + " \x81\x5C\n \x81\x5C*/\n" +
                                 "  out[get_global_id(0)] = sizeof \"" + text + "\";\n" +
                                 "  if (get_global_id(0) == 0) printf(\"" + text + "\\n\");\n}\n");
    for (const char* backend : {"cpu", "cm-emu"}) {
      const CommandResult result =
          cl2cm(Words{"run", "--backend", backend} + host({"options:-Werror", "source:in.cl", "buffer:k", "print"}));
      EXPECT_EQ(result.out, text + "\n" + std::to_string(text.size() + 1) + "\n") << backend << ": " << result.err;
    }
  }
}

TEST_F(Input, PathsMayHoldSpacesQuotesAndAccents) {
  const std::string odd = "Zoë's \"new\" $(files)";
  command({"mkdir", odd});
  writeFile(path(odd + "/step.h"), "#define STEP 7\n");
  writeFile(path(odd + "/a é.cl"), "#include \"step.h\"\nkernel void k(global int* out) { out[1] = STEP; }");
  const Words environment{"TMPDIR=" + path(odd), "CL2CM_CACHE_DIR=" + path(odd + "/cache")};
  const Words steps =
      host({R"x(options:-I "Zoë's \"new\" $(files)")x", "source:" + odd + "/a é.cl", "buffer:k", "print"});

  EXPECT_THAT(cl2cm({"translate", odd + "/a é.cl"}, environment).out, HasSubstr("7"));
  const CommandResult compiled =
      cl2cm({"compile", odd + "/a é.cl", "--target", "cpu", "--cpu", "host", "-o", odd + "/k é.so"}, environment);
  EXPECT_EQ(compiled.status, 0) << compiled.err;
  for (const Words& options : {Words{"--backend", "cm-emu", "--dump", odd}, Words{"--trace", odd + "/t.json"},
                               Words{"--library", odd + "/k é.so"}}) {
    const CommandResult result = cl2cm(Words{"run"} + options + steps, environment);
    EXPECT_EQ(result.out, "7\n") << result.err;
  }
  const CommandResult compared = cl2cm(Words{"diff", "--html", odd + "/r.html"} + steps, environment);
  EXPECT_EQ(compared.status, 0) << compared.err;
}

TEST_F(Input, KeywordsCommentsAndStringsDoNotBecomeCode) {
  writeFile(path("in.cl"), R"cl(
    #line 1 "a */ b\n#error from the file name"
    typedef struct { int class, this; } matrix;
    int read(matrix vector) { return vector.class * vector.this; }
    /* first
       #error from a block comment \
    */
    kernel void write(global int* new) {
      // */ #error from a line comment
      /* ends in ??/ */ matrix namespace = {6, 7};
      if (get_global_id(0) == 1) printf("*/ \"\\\n#error %s ??" "/\n", "from a string");
      new[get_global_id(0)] = read(namespace) * get_global_id(0);
    })cl");
  for (const char* backend : {"cpu", "cm-emu"}) {
    const CommandResult result =
        cl2cm(Words{"run", "--backend", backend} + host({"source:in.cl", "buffer:write", "print"}));
    EXPECT_EQ(result.out, "*/ \"\\\n#error from a string ?\?/\n42\n") << backend << ": " << result.err;
  }
}

TEST_F(Input, GrowthByInliningIsRefused) {
  std::string source = "void f0(global int* p) { p[*p] = 1; }\n";
  for (int i = 1; i <= 40; ++i) {
    const std::string call = " f" + std::to_string(i - 1) + "(p);";
    source += "void f" + std::to_string(i) + "(global int* p) {" + call + call + " }\n";
  }
  const CommandResult result = translate(source + "kernel void k(global int* p) { f40(p); }");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, testing::ContainsRegex("in.cl:[0-9]+:[0-9]+: error: the kernel grows past [0-9]+ op"));
}

TEST_F(Input, UnrollingStopsAtItsBudget) {
  std::string source = "kernel void k(global int* p) {\n";
  for (int depth = 0; depth < 8; ++depth) source += "#pragma unroll\nfor (int i = 0; i < 16; ++i)\n";
  const CommandResult result = translate(source + "p[get_global_id(0)] ^= p[i];\n}");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_LT(result.out.size(), 1 << 20);
}

TEST_F(Input, AnOversizedOrEndlessFileIsRefused) {
  for (const std::string& source : {std::string((64 << 20) + 1, ' '), "#include \"/dev/zero\"\n"s}) {
    const CommandResult result = translate(source);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, testing::AnyOf(HasSubstr("64 MiB"), HasSubstr("in.cl:1:10")));
  }
}

}  // namespace
}  // namespace cl2cm::test
