#include "common/contract/spirv_module.h"

#include "tests/fuzz/target.h"
#include "translator/frontend/spirv/spirv.h"

namespace cl2cm::fuzz {

// The corpus comes from the test kernels, as docs/testing.md shows.
std::vector<std::string> seeds() { return {}; }

void parse(std::string_view input) {
  if (!isWholeSpirv(input)) return;
  std::string module(input);
  setSpecializationConstant(module, 0, "four");
  const frontend::Result result = frontend::compileSpirv({.source = module});
  expect(result.ok() || !result.log.empty(), "a refusal has a reason");
}

}  // namespace cl2cm::fuzz
