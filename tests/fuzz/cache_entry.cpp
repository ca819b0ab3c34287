#include "contract/compiler_protocol.h"
#include "contract/serialization.h"
#include "runtime_shim/core/disk_cache.h"
#include "support/files.h"
#include "support/hash.h"
#include "tests/fuzz/target.h"
#include "tests/support/files.h"

namespace cl2cm::fuzz {
namespace {

template <typename Result>
void tryDecoding(std::string_view input) {
  try {
    decode<Result>(input);
  } catch (const DecodeError&) {
  }
}

}  // namespace

std::vector<std::string> seeds() {
  BuildResult build;
  build.kernels.push_back({.name = "k", .args = {{.name = "a"}}, .printfFormats = {{"%d"}}});
  return {encode(build), encode(VariantResult{.succeeded = true, .code = "code"})};
}

void parse(std::string_view input) {
  static const std::string folder = test::makeScratchFolder();
  static runtime::DiskCache cache(folder, 1 << 20);
  const std::string key = support::hashHex({"key"});
  support::writeFileAtomically(folder + "/" + key + ".cl2cm", input, 0600);
  expect(!cache.load(key), "a damaged entry is a miss");
  tryDecoding<BuildResult>(input);
  tryDecoding<VariantResult>(input);
}

}  // namespace cl2cm::fuzz
