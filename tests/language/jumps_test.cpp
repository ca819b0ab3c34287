// Random functions full of goto, switch, break, continue and return, each compared with the host's C compiler.
#include <gtest/gtest.h>

#include <iterator>
#include <sstream>

#include "tests/support/command.h"
#include "tests/support/device.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

namespace cl2cm::test {
namespace {

// Each statement adds to a hash, so the result tells the path. Loops and gotos burn fuel, so every path ends.
class JumpGenerator {
 public:
  explicit JumpGenerator(uint64_t seed) : random_(seed), labelCount_(seed % 3 == 0 ? 0 : random_.between(1, 4)) {}

  std::string function() {
    std::string body = statements({}, random_.chance(10) ? 60 : 6);
    while (placedLabels_ < labelCount_) body += label() + mark();
    return "unsigned walk(unsigned h) {\nint fuel = 40;\n" + body + "return h;\n}\n";
  }

 private:
  struct Scope {
    int depth = 0;
    bool inLoop = false;
    int* nextCase = nullptr;
  };

  std::string number(int64_t low, int64_t high) { return std::to_string(random_.between(low, high)); }
  std::string mark() { return "h = h * 31 + " + number(1, 999) + ";\n"; }
  std::string test() { return "(h >> " + number(0, 5) + ") % " + number(2, 5) + " == 0"; }
  std::string label() { return "l" + std::to_string(placedLabels_++) + ": "; }

  std::string statements(Scope scope, int64_t count) {
    std::string text;
    while (count-- > 0) {
      if (placedLabels_ < labelCount_ && random_.chance(10)) text += label();
      if (scope.nextCase != nullptr && labelCount_ != 0 && random_.chance(5)) text += caseLabel(scope);
      text += statement(scope);
    }
    return text;
  }

  static std::string caseLabel(Scope scope) { return "case " + std::to_string((*scope.nextCase)++) + ": "; }

  std::string block(Scope scope) {
    ++scope.depth;
    std::string text = "{\n" + statements(scope, random_.between(1, 3));
    return text + (random_.chance(25) ? jump(scope) : "") + "}\n";
  }

  std::string jump(Scope scope) {
    if (labelCount_ != 0 && random_.chance(40)) return "if (--fuel > 0) goto l" + number(0, labelCount_ - 1) + ";\n";
    if (scope.inLoop && random_.chance(40)) return "continue;\n";
    if ((scope.inLoop || scope.nextCase != nullptr) && random_.chance(80)) return "break;\n";
    return random_.chance(30) ? "return h + " + number(1, 99) + ";\n" : mark();
  }

  std::string statement(Scope scope) {
    const Scope loop{scope.depth, true, scope.nextCase};
    switch (random_.between(0, scope.depth >= 3 ? 2 : 9)) {
      case 0: return "if (" + test() + ") " + jump(scope);
      case 3: return "if (" + test() + ") " + block(scope);
      case 4: return "if (" + test() + ") " + block(scope) + "else " + block(scope);
      case 5: return "for (; --fuel > 0 && !(" + test() + "); h += 7) " + block(loop);
      case 6:
        return "do " + block(loop) + (random_.chance(30) ? "while (0);\n" : "while (--fuel > 0 && " + test() + ");\n");
      case 7: return switchStatement(scope);
      default: return mark();
    }
  }

  std::string switchStatement(Scope scope) {
    int nextCase = 0;
    scope.nextCase = &nextCase;
    ++scope.depth;
    const int64_t sections = random_.between(1, 4);
    const int64_t defaultAt = random_.between(0, sections);
    std::string text = "switch (h % 7) {\n";
    for (int64_t i = 0; i < sections; ++i) {
      text += i == defaultAt ? "default: " : caseLabel(scope);
      text += statements(scope, random_.between(0, 2));
      if (random_.chance(50)) text += "break;\n";
    }
    return text + ";}\n";
  }

  Random random_;
  int64_t labelCount_;
  int64_t placedLabels_ = 0;
};

constexpr size_t kWorkItems = 200;

std::vector<uint32_t> pathsOnDevice(const Device& device, const std::string& walk) {
  const Memory out = device.buffer(std::vector<uint32_t>(kWorkItems));
  const std::string kernel = "kernel void k(global uint* out) { out[get_global_id(0)] = walk(get_global_id(0)); }";
  device.run(device.build(walk + kernel, "-w"), "k", {kWorkItems}, {}, {out});
  return device.read<uint32_t>(out);
}

std::vector<uint32_t> pathsInC(const std::string& walk) {
  const std::string program = makeScratchFolder() + "/walk";
  writeFile(program + ".c", "#include <stdio.h>\n" + walk + "int main(void) { for (unsigned i = 0; i < " +
                                std::to_string(kWorkItems) + "; ++i) printf(\"%u \", walk(i)); }\n");
  EXPECT_EQ(runCommand({CL2CM_C_COMPILER, "-w", program + ".c", "-o", program}).err, "");
  std::istringstream numbers(runCommand({program}).out);
  return {std::istream_iterator<uint32_t>(numbers), {}};
}

// For other functions, pass --gtest_random_seed=N --gtest_repeat=COUNT --gtest_shuffle.
TEST(Language, FollowsEveryJump) {
  const uint64_t count = backendName() == "cpu" ? 12 : 3;
  const uint64_t first = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() * count : 0;
  loadDrivers({Driver::Cl2cm});
  const Device device(Driver::Cl2cm);
  for (uint64_t seed = first; seed < first + count; ++seed) {
    const std::string source = JumpGenerator(seed).function();
    ASSERT_EQ(pathsOnDevice(device, source), pathsInC(source)) << source;
  }
}

}  // namespace
}  // namespace cl2cm::test
