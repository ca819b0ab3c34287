#include "tests/fuzz/target.h"
#include "translator/ir/text.h"

namespace cl2cm::fuzz {

// The corpus comes from the test kernels, as docs/testing.md shows.
std::vector<std::string> seeds() { return {}; }

void parse(std::string_view input) {
  std::string printed;
  try {
    printed = ir::print(ir::parse(input));
  } catch (const std::runtime_error&) {
    return;
  }
  expect(ir::print(ir::parse(printed)) == printed, "printing and parsing give the same module");
}

}  // namespace cl2cm::fuzz
