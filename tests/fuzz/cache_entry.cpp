#include "common/contract/compiler_protocol.h"
#include "common/contract/serialization.h"
#include "common/system/files.h"
#include "common/system/hash.h"
#include "runtime_shim/core/disk_cache.h"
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
  const std::string path = folder + "/" + key + ".cl2cm";
  support::writeFileAtomically(path, input, 0600);
  // The fuzzer learns checksums by watching comparisons.
  if (const auto value = cache.load(key)) {
    cache.store(key, *value);
    expect(cache.load(key) == value, "a hit can be stored again");
  }
  tryDecoding<BuildResult>(input);
  tryDecoding<VariantResult>(input);
}

}  // namespace cl2cm::fuzz
