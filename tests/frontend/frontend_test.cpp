// What the front end accepts, refuses and reports. tests/language checks what the code then computes.
#include "translator/frontend/frontend.h"

#include <gmock/gmock.h>

#include "common/contract/build_options.h"
#include "tests/support/files.h"
#include "translator/ir/text.h"
#include "translator/ir/validator.h"

namespace cl2cm::frontend {
namespace {

using namespace std::string_literals;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

std::string kernelOf(const std::string& body) { return "kernel void k(global int* a, int n) {\n" + body + "\n}\n"; }

std::string repeat(const std::string& text, size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

ir::Module moduleOf(const CompileRequest& request) {
  Result result = compile(request);
  if (!result.ok()) throw std::runtime_error(result.log);
  ir::validate(result.module);
  return std::move(result.module);
}

size_t countOf(const ir::Module& module, ir::Op op, const std::optional<ir::Attributes>& attrs = {}) {
  size_t count = 0;
  for (const auto& function : module.functions) {
    ir::walk(*function->body, [&](const ir::Instruction& found) {
      if (found.op == op && (!attrs || ir::equal(found.attrs, *attrs))) ++count;
    });
  }
  return count;
}

Result linkSources(const Words& sources) {
  std::vector<ir::Module> modules;
  for (const std::string& source : sources)
    modules.push_back(moduleOf({source, "unit" + std::to_string(modules.size())}));
  return link(std::move(modules));
}

TEST(Diagnostics, GiveFileLineAndCaret) {
  const Result result = compile({kernelOf("  a[0] = missing;"), "my kernel.cl"});
  EXPECT_EQ(result.status, Status::Failed);
  EXPECT_THAT(result.log, HasSubstr("my kernel.cl:2:10: error: use of undeclared identifier 'missing'"));
  EXPECT_THAT(result.log, HasSubstr("|          ^"));
}

TEST(Diagnostics, NameWhatIsUnsupportedAndWhere) {
  const std::pair<std::string, std::string> cases[] = {
      {"__asm__(\"nop\");", "inline assembly"},
      {"a[0] = ({ if (n) return; 1; });", "statement expression"},
      {"printf(n ? \"a\" : (constant char*)0);", "string literal"},
      {"_BitInt(7) odd = n; a[0] = odd;", "not supported"},
      {"a[0] = __builtin_readcyclecounter();", "__builtin_readcyclecounter"},
  };
  for (const auto& [body, message] : cases) {
    const Result result = compile({kernelOf(body)});
    EXPECT_EQ(result.status, Status::Failed) << body;
    EXPECT_THAT(result.log, HasSubstr("program.cl:2:"));
    EXPECT_THAT(result.log, HasSubstr(message));
  }
}

TEST(Diagnostics, RefuseWhatIsMissingFromVersion2) {
  for (const auto& [source, message] :
       {std::pair{"kernel void k(read_only pipe int p) {}", "error: the type 'read_only pipe int' is not supported"},
        {"kernel void k() { get_default_queue(); }", "1:19: error: use of undeclared identifier"},
        {"__attribute__((intel_reqd_sub_group_size(4))) kernel void k() {}", "1:16: error: a sub-group has 8, 16"}}) {
    EXPECT_THAT(compile({.source = source, .options = "-cl-std=CL2.0"}).log, HasSubstr(message));
  }
}

TEST(Diagnostics, FollowTheWarningOptions) {
  const std::string source = kernelOf("a[0] == 1;");
  EXPECT_THAT(compile({.source = source}).log, HasSubstr("warning"));
  EXPECT_EQ(compile({.source = source, .options = "-w"}).log, "");
  EXPECT_EQ(compile({.source = source, .options = "-Werror"}).status, Status::Failed);
}

TEST(Options, SplitAsHostsWriteThem) {
  const std::pair<std::string, Words> cases[] = {
      {" -D A=1\t-DB\n", {"-D", "A=1", "-DB"}},
      {R"(-I "my dir" -I'other dir' -Ia\ b)", {"-I", "my dir", "-Iother dir", "-Ia b"}},
      {R"(-DT="unsigned int" -DS=\"text\" -DC='x')", {"-DT=unsigned int", "-DS=\"text\"", "-DC='x'"}},
      {"-D F(a, b)=(a + b) -DG=f(1,2);g()", {"-D", "F(a, b)=(a + b)", "-DG=f(1,2);g()"}},
      {"-DOPEN=( -DCLOSE=)", {"-DOPEN=(", "-DCLOSE=)"}},
      {R"(-I /home/o'neil -I C:\kernels)", {"-I", "/home/o'neil", "-I", R"(C:\kernels)"}},
  };
  for (const auto& [text, words] : cases) EXPECT_EQ(splitOptions(text), words) << text;
}

TEST(Options, AreToldApartFromErrorsInTheSource) {
  for (const char* options : {"-cl-no-such-thing", "-D", "-I", "-D 1x", "-cl-std=CL9.9", "stray", "-load x.so"}) {
    EXPECT_EQ(compile({.source = kernelOf(""), .options = options}).status, Status::InvalidOptions) << options;
  }
  for (const char* options : {"-cl-std=CL1.1", "-cl-std=CL3.0 -g", "-cl-mad-enable -cl-nv-verbose", "-D X= -U Y"}) {
    EXPECT_TRUE(compile({.source = kernelOf(""), .options = options}).ok()) << options;
  }
}

TEST(Input, EveryEncodingGivesTheSameModule) {
  const auto withComment = [](const std::string& comment) { return kernelOf("// " + comment + "\na[0] = 1;"); };
  const auto irOf = [](const std::string& source) { return ir::print(moduleOf({source})); };
  const std::string plain = withComment("note");
  std::string crlf;
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char c : plain) {
    crlf += c == '\n' ? "\r\n"s : std::string{c};
    little += {c, '\0'};
    big += {'\0', c};
  }
  for (const std::string& form :
       {crlf, little, big, little.substr(2), "\xEF\xBB\xBF" + plain, plain + '\0', plain.substr(0, plain.size() - 1)}) {
    EXPECT_EQ(irOf(form), irOf(plain));
  }
  EXPECT_EQ(irOf(little + '\0'), irOf(plain));
  EXPECT_EQ(irOf("#define A 1\xEF\xBB\xBF\n\xEF\xBB\xBF" + plain + '\x1A'), irOf("#define A 1\n" + plain));
}

TEST(Input, CommentsInAnyEncodingHideNoCode) {
  // Latin-1, GBK with a backslash inside a character, and the same before lines that cannot matter.
  for (const char* comment : {"// Gr\xF6\xDF", "// \x81\x5C\xD6\xD0", "/* \x81\x5C\n \x81\x5C*/", "// \x81\x5C\n",
                              "// \x81\x5C\n  // more", "/* http://\x81\x5C\n more */"}) {
    const ir::Module module =
        moduleOf({.source = kernelOf(comment + "\na[0] = 1;"s), .options = "-Werror -Wno-comment"});
    EXPECT_EQ(countOf(module, ir::Op::Store), countOf(moduleOf({kernelOf("a[0] = 1;")}), ir::Op::Store)) << comment;
  }
}

TEST(Input, AmbiguousBytesAreRefusedWithTheirCause) {
  const std::pair<std::string, std::string> cases[] = {
      {kernelOf("// x\x81\x5C\na[0] = 1;"), "program.cl:2:6: error: the file's encoding is not UTF-8"},
      {kernelOf("// \x81\x5C\n// \x81\x5C \r\na[0] = 1;"), "program.cl:3:5: error: the file's encoding"},
      {"#if 0\n// \x81\x5C\n#else\n#endif\n", "joins the next line to the comment"},
      {kernelOf("printf(\"\x95\x5C\x8E\xA6\");"), "starts an escape"},
      {kernelOf("printf(\"\x95\x5C\");"), "starts an escape"},
      {"/\0/\0\x0A\x4E\n\0"s, "UTF-16 without a byte-order mark"},
      {"\xFF\xFE\x00\xDC"s, "starts as UTF-16, but is damaged"},
  };
  for (const auto& [source, message] : cases) {
    const Result result = compile({.source = source, .options = "-w"});
    EXPECT_EQ(result.status, Status::Failed) << source;
    EXPECT_THAT(result.log, HasSubstr(message));
  }
  const Result included = compile({.source = "#include \"a.h\"", .headers = {{"a.h", "// \x81\x5C\nint f();"}}});
  EXPECT_THAT(included.log, HasSubstr("a.h:1:5: error: the file's encoding"));
}

TEST(Input, RecordsTheFilesThatItReadsAndMisses) {
  const std::string folder = test::makeScratchFolder();
  test::writeFile(folder + "/é 'x'.h", "\xEF\xBB\xBF#define VALUE 7\r\n");
  CompileRequest request{.source = "#include \"é 'x'.h\"\n" + kernelOf("a[0] = VALUE;"),
                         .options = "-I \"" + folder + "\"",
                         .workingDirectory = test::makeScratchFolder()};
  const Result first = compile(request);
  ASSERT_TRUE(first.ok()) << first.log;
  ASSERT_EQ(first.includedFiles.size(), 1);
  EXPECT_EQ(first.includedFiles[0].name, folder + "/é 'x'.h");
  EXPECT_THAT(first.absentFiles, Contains(request.workingDirectory + "/é 'x'.h"));

  test::writeFile(folder + "/é 'x'.h", "#error changed");
  EXPECT_FALSE(compile(request).ok());
  request.headers = {{"é 'x'.h", "#define VALUE 7"}};
  EXPECT_EQ(ir::print(moduleOf(request)), ir::print(first.module));
  request.headers = {};
  request.savedFiles = first.includedFiles;
  EXPECT_EQ(ir::print(moduleOf(request)), ir::print(first.module));
}

TEST(Input, KeepsCommentsWithTheLineThatTheyDescribe) {
  const ir::Module module = moduleOf({kernelOf("/* One,\n * two. */\n\na[0] = 1;  // Three.")});
  ASSERT_EQ(module.comments.size(), 2);
  EXPECT_EQ(module.comments[0].text, "One,\ntwo.");
  EXPECT_EQ(module.comments[1].text, "Three.");
  for (const ir::Comment& comment : module.comments) EXPECT_EQ(comment.location.line, 5);
}

TEST(Limits, RefuseWithAMessage) {
  const std::pair<std::string, std::string> cases[] = {
      {"#define J(x) x##x\n#define D(x) J(x)\n" + kernelOf("int " + repeat("D(", 40) + "x" + repeat(")", 40) + ";"),
       "macro expansion"},
      {kernelOf("n = " + repeat("!", 90000) + "n;"), "nested too deeply"},
      {kernelOf("n = " + repeat("n + ", 60000) + "n;"), "the expression has more than"},
      {kernelOf("n = " + repeat("n + ", 30000) + "n;"), "the expression is nested"},
      {kernelOf(repeat("if (n) a[0] = 1; else ", 1100) + ";"), "statements are nested"},
      {"constant int table[1000000000] = {1};", "MiB of variables"},
  };
  for (const auto& [source, message] : cases) {
    const Result result = compile({source});
    EXPECT_EQ(result.status, Status::Failed) << message;
    EXPECT_THAT(result.log, HasSubstr(message));
    EXPECT_LT(result.log.size(), 10000) << message;
  }
}

TEST(Limits, CountMacrosThatExpandToNothing) {
  for (const std::string call : {"", "()"}) {
    std::string source = "#define M0" + call + "\n";
    for (int i = 1; i <= 12; ++i) {
      source += "#define M" + std::to_string(i) + call + repeat(" M" + std::to_string(i - 1) + call, 10) + "\n";
    }
    EXPECT_THAT(compile({source + (call.empty() ? "M12" : "#if M12() 1\n#endif")}).log, HasSubstr("macro expansion"));
  }
}

TEST(Structure, CommonExitsNeedNoFlag) {
  const size_t plain = countOf(moduleOf({kernelOf("")}), ir::Op::Variable);
  for (const char* body :
       {"if (n < 0) return; a[0] = 1;", "for (; n < 9; ++n) { if (a[n]) continue; a[n] = 1; }",
        "for (;;) { if (a[n]) { a[0] = 1; break; } ++n; }", "do { if (n) break; a[0] = 1; } while (0);",
        "switch (n) { case 1: a[0] = 1; case 2: a[1] = 1; break; default: a[2] = 1; }"}) {
    EXPECT_EQ(countOf(moduleOf({kernelOf(body)}), ir::Op::Variable), plain) << body;
  }
}

TEST(Structure, OnlyHarmlessOperandsAreEvaluatedEarly) {
  EXPECT_EQ(countOf(moduleOf({kernelOf("n = n > 0 && n < 9 ? n / 2 : 1;")}), ir::Op::If), 0);
  EXPECT_EQ(countOf(moduleOf({kernelOf("n = n > 0 && a[n];")}), ir::Op::If), 1);
  EXPECT_EQ(countOf(moduleOf({kernelOf("n = n > 0 ? ++n : 0;")}), ir::Op::If), 1);
}

TEST(Structure, FollowsPragmasAndOptions) {
  const std::string sum = "float f(float x) { return x * x + x; }";
  EXPECT_EQ(countOf(moduleOf({sum}), ir::Op::Mad), 1);
  EXPECT_EQ(countOf(moduleOf({"#pragma OPENCL FP_CONTRACT OFF\n" + sum}), ir::Op::Mad), 0);
  EXPECT_EQ(countOf(moduleOf({.source = sum, .options = "-cl-fast-relaxed-math"}), ir::Op::Mad,
                    ir::FloatAttrs{.relaxed = true}),
            1);
  EXPECT_EQ(countOf(moduleOf({kernelOf("#pragma unroll\nwhile (a[n]) ++n;")}), ir::Op::Loop,
                    ir::LoopAttrs{ir::Unrolling::Wanted}),
            1);
  EXPECT_EQ(countOf(moduleOf({kernelOf("#pragma unroll 1\nwhile (a[n]) ++n;")}), ir::Op::Loop,
                    ir::LoopAttrs{ir::Unrolling::Never}),
            1);
}

TEST(Signature, DescribesArguments) {
  const ir::Module module = moduleOf({R"(
    typedef struct { char tag; float3 position; } Particle;
    __attribute__((reqd_work_group_size(8, 4, 1)))
    kernel void k(global const Particle* restrict p, unsigned int n, write_only image2d_t out, local uchar4* t) {})"});
  const KernelSignature& kernel = module.kernels.at(0);
  EXPECT_THAT(kernel.requiredLocalSize, ElementsAre(8, 4, 1));
  EXPECT_EQ(kernel.attributes, "reqd_work_group_size(8,4,1)");
  Words types;
  for (const ArgInfo& arg : kernel.args) types.push_back(arg.typeName);
  EXPECT_THAT(types, ElementsAre("Particle*", "uint", "image2d_t", "uchar4*"));
  EXPECT_EQ(kernel.args[0].size, 32);
  ASSERT_EQ(kernel.args[0].fields.size(), 2);
  EXPECT_EQ(kernel.args[0].fields[1].offset, 16);
  EXPECT_EQ(kernel.args[0].fields[1].count, 3);
  EXPECT_EQ(kernel.args[2].access, ImageAccess::WriteOnly);
  EXPECT_EQ(kernel.args[3].kind, ArgKind::LocalBuffer);
}

TEST(Features, DecideWhatAProgramSees) {
  const std::string source = "#ifndef cl_khr_fp64\n#error no doubles\n#endif\n";
  EXPECT_TRUE(compile({source}).ok());
  EXPECT_THAT(compile({.source = source, .doubles = false}).log, HasSubstr("no doubles"));
}

TEST(Features, BreakNoProgramThatDoesNotNameThem) {
  EXPECT_TRUE(compile({"constant int bit_reverse[] = {0, 2, 1, 3};"}).ok());
  const std::string source = "float f(int n) { return sqrt(n); }";
  EXPECT_TRUE(compile({.source = source, .doubles = false}).ok());
  EXPECT_THAT(compile({.source = "#ifdef cl_khr_fp16\n" + source + "\n#endif", .doubles = false}).log,
              HasSubstr("ambiguous"));
}

TEST(Linker, KeepsInternalNamesAndFormatsApart) {
  const Result result = linkSources({
      "static int own() { return printf(\"one\"); } int shared() { return own(); }",
      "int shared(); static int own() { return printf(\"two\"); }" + kernelOf("a[0] = own() + shared();"),
  });
  ASSERT_TRUE(result.ok()) << result.log;
  ir::validate(result.module);
  EXPECT_EQ(result.module.functions.size(), 5);
  const std::vector<PrintfFormat>& formats = result.module.kernels.at(0).printfFormats;
  ASSERT_EQ(formats.size(), 2);
  EXPECT_EQ(formats[1].text, "two");
}

TEST(Linker, RefusesClashesAndMismatches) {
  EXPECT_THAT(linkSources({"int f() { return 1; }", "int f() { return 2; }"}).log,
              HasSubstr("unit1:1:5: error: 'f' is defined more than once"));
  EXPECT_THAT(linkSources({"float f(float x) { return x; }", "int f(int);" + kernelOf("a[0] = f(n);")}).log,
              HasSubstr("does not match its definition"));
}

}  // namespace
}  // namespace cl2cm::frontend
