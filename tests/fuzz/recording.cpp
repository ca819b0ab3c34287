#include "common/contract/serialization.h"
#include "common/manifest/manifest.h"
#include "tests/fuzz/target.h"

namespace cl2cm::fuzz {

std::vector<std::string> seeds() {
  library::Manifest manifest;
  const std::string key = manifest.add(library::StoredProgram{
      {{{.source = "kernel void k(global int* a) {}", .options = "-DN=1"}}},
      {.status = BuildStatus::Success, .kernels = {{.name = "k", .args = {{.kind = ArgKind::GlobalBuffer}}}}}});
  manifest.add(library::StoredVariant{{key, "", "k", {.args = {{}}}}, "code"});
  const std::string file = library::encodeRecording(manifest);
  return {file, file.substr(file.find('\n') + 1), "ELF" + library::encodeLibrary(manifest)};
}

void parse(std::string_view input) {
  for (const auto decode : {library::decodeRecording, library::decodeLibrary, library::decodeManifestBody}) {
    library::Manifest manifest;
    try {
      manifest = decode(input);
    } catch (const DecodeError&) {
      continue;
    }
    for (const auto& [key, variant] : manifest.variants)
      expect(manifest.programs.contains(variant.request.programKey), "each variant has its program");
    expect(library::decodeRecording(library::encodeRecording(manifest)).programs.size() == manifest.programs.size(),
           "a written recording can be read");
  }
}

}  // namespace cl2cm::fuzz
