// The ahead-of-time libraries of this process: those that CL2CM_LIBRARIES names, and those given as program binaries.
#pragma once

#include <memory>
#include <optional>

#include "common/manifest/manifest.h"
#include "common/observer/launch.h"

namespace cl2cm::runtime {

class KernelLibraries {
 public:
  // Warns of each library that cannot be read.
  KernelLibraries();

  // The units of the one program in a library file, which is served from then on. Nothing for any other bytes.
  std::optional<std::vector<SourceUnit>> open(std::string_view bytes);

  // Such a result has a stand-in for its IR.
  std::optional<BuildResult> findBuild(const BuildRequest& request) const;
  static bool isFromLibrary(const BuildResult& result);

  // The fastest code that serves the launch on this CPU.
  std::optional<VariantResult> findVariant(const BuiltProgram& program, const std::string& kernel,
                                           const Specialization& specialization, const VariantTarget& target) const;

 private:
  using Manifests = std::vector<std::shared_ptr<const library::Manifest>>;
  Manifests manifests() const;

  Manifests manifests_;
};

// What a missing variant would have to be compiled for, in words.
std::string describeVariant(const KernelSignature& kernel, const Specialization& specialization);

}  // namespace cl2cm::runtime
