// The programs and kernel variants of an ahead-of-time library. A recording is the same without code.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "common/contract/compiler_protocol.h"

namespace cl2cm::library {

struct StoredProgram {
  BuildRequest request;
  BuildResult result;  // without IR, which other releases could not read
};

struct StoredVariant {
  VariantRequest request;  // its programKey is a key of Manifest::programs, and its target names the CPU level
  std::string code;        // a shared object
};

// The keys are hashes, so equal entries are kept once.
struct Manifest {
  std::map<std::string, StoredProgram> programs;
  std::map<std::string, StoredVariant> variants;

  // Returns its key.
  std::string add(StoredProgram program);
  void add(StoredVariant variant);
  bool has(const VariantRequest& variant) const;
  void merge(Manifest other);
};

std::string encodeRecording(const Manifest& manifest);
bool isRecording(std::string_view bytes);
// Throws DecodeError.
Manifest decodeRecording(std::string_view bytes);

// The bytes that a library embeds.
std::string encodeLibrary(const Manifest& manifest);
// Takes the whole library file. Throws DecodeError.
Manifest decodeLibrary(std::string_view file);
// For what follows the first line of either, whose checksum would stop a fuzzer.
Manifest decodeManifestBody(std::string_view body);

// Where the hosts of a session put their recordings. It exists only if the session is recorded.
inline std::string recordingDirectory(const std::string& sessionDirectory) { return sessionDirectory + "/record"; }

}  // namespace cl2cm::library
