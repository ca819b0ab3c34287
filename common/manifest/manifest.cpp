#include "common/manifest/manifest.h"

#include <algorithm>

#include "common/contract/serialization.h"
#include "common/storage/container.h"
#include "common/system/hash.h"

namespace cl2cm::library {
namespace {

using storage::appendPart;
using storage::takePart;

constexpr storage::Format kRecording{"recording", 1};
constexpr storage::Format kLibrary{"library", 1};

// Each entry is its tag, its key and two more parts.
std::string encodeBody(const Manifest& manifest) {
  std::string body;
  const auto append = [&](std::initializer_list<std::string_view> parts) {
    for (const std::string_view part : parts) appendPart(body, part);
  };
  for (const auto& [key, program] : manifest.programs) {
    append({"program", key, encode(program.request), encode(program.result)});
  }
  for (const auto& [key, variant] : manifest.variants) append({"variant", key, encode(variant.request), variant.code});
  return body;
}

std::string keyOf(const VariantRequest& variant) { return support::hashHex({encode(variant)}); }

bool fitsItsKernel(const Manifest& manifest, const VariantRequest& variant) {
  const auto program = manifest.programs.find(variant.programKey);
  if (program == manifest.programs.end()) return false;
  const auto& kernels = program->second.result.kernels;
  const auto kernel = std::ranges::find(kernels, variant.kernel, &KernelSignature::name);
  const auto& args = variant.specialization.args;
  return kernel != kernels.end() && args.size() == kernel->args.size() &&
         std::ranges::all_of(args, [&](const ArgSpecialization& arg) { return arg.aliasClass < args.size(); });
}

}  // namespace

std::string Manifest::add(StoredProgram program) {
  program.result.ir.clear();
  program.result.absentFiles.clear();
  const std::string key = support::hashHex({encode(program.request), encode(program.result)});
  programs[key] = std::move(program);
  return key;
}

bool Manifest::has(const VariantRequest& variant) const { return variants.contains(keyOf(variant)); }

void Manifest::add(StoredVariant variant) {
  const std::string key = keyOf(variant.request);
  variants[key] = std::move(variant);
}

void Manifest::merge(Manifest other) {
  programs.merge(other.programs);
  variants.merge(other.variants);
}

Manifest decodeManifestBody(std::string_view body) {
  Manifest manifest;
  while (!body.empty()) {
    const std::string_view tag = takePart(body);
    const std::string key(takePart(body));
    const std::string_view request = takePart(body);
    const std::string_view result = takePart(body);
    if (tag == "program") {
      manifest.programs[key] = {decode<BuildRequest>(request), decode<BuildResult>(result)};
      if (manifest.programs[key].request.units.empty()) throw DecodeError("a program has no source");
    } else if (tag == "variant") {
      manifest.variants[key] = {decode<VariantRequest>(request), std::string(result)};
    }
  }
  for (const auto& [key, variant] : manifest.variants) {
    if (!fitsItsKernel(manifest, variant.request)) throw DecodeError("a variant does not fit its kernel");
  }
  return manifest;
}

std::string encodeRecording(const Manifest& manifest) { return kRecording.seal(encodeBody(manifest)); }

bool isRecording(std::string_view bytes) { return bytes.starts_with(kRecording.magic()); }

Manifest decodeRecording(std::string_view bytes) { return decodeManifestBody(kRecording.unseal(bytes)); }

// The two bytes in front keep text in the file from passing for the start.
std::string encodeLibrary(const Manifest& manifest) {
  return std::string("\0\xff", 2) + kLibrary.seal(encodeBody(manifest));
}

Manifest decodeLibrary(std::string_view file) {
  const size_t at = file.find(std::string("\0\xff", 2) + kLibrary.magic());
  return decodeManifestBody(kLibrary.unseal(at == std::string_view::npos ? "" : file.substr(at + 2)));
}

}  // namespace cl2cm::library
