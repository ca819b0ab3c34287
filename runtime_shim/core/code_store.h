#pragma once

#include <span>

#include "common/observer/observer.h"
#include "common/variants/variant_policy.h"
#include "runtime_shim/core/backend.h"
#include "runtime_shim/core/background.h"
#include "runtime_shim/core/compiler_pool.h"
#include "runtime_shim/core/disk_cache.h"
#include "runtime_shim/core/kernel_libraries.h"

namespace cl2cm::runtime {

// Where compiled code comes from: ahead-of-time libraries, then the disk cache, then the compiler.
class CodeStore final : public Services {
 public:
  CodeStore(std::span<const std::unique_ptr<Observer>> observers, Background& background);

  // The result may describe a failed build.
  std::shared_ptr<const BuiltProgram> tryBuild(BuildRequest request);
  // Notes that `request` gives the same result as `program`, which spares a program binary its first compilation.
  void addEquivalent(const BuildRequest& request, const BuiltProgram& program);
  std::optional<std::vector<SourceUnit>> openLibrary(std::string_view bytes) { return libraries_.open(bytes); }

  VariantResult compile(const BuiltProgram& program, const KernelSignature& kernel,
                        const Specialization& specialization, VariantTarget target) override;
  std::optional<VariantResult> findCompiled(const BuiltProgram& program, const KernelSignature& kernel,
                                            const Specialization& specialization, VariantTarget target) override;

  std::optional<std::string> recall(std::string_view topic) override;
  void remember(std::string_view topic, std::string_view note) override;
  void startWhenIdle(std::function<void()> work) override { background_.startWhenIdle(std::move(work)); }

  // Whether any source can be built, if only by finding it in a library.
  bool canBuild() const;
  // Changes whenever the compiler binary does.
  const std::string& identity() const { return identity_; }
  void afterFork() { compilers_.afterFork(); }

 private:
  std::string buildKey(const BuildRequest& request) const;
  std::string variantKey(const VariantRequest& request) const;
  BuildResult findOrBuild(const BuildRequest& request);
  BuiltProgram rebuild(const BuiltProgram& program);
  VariantRequest requestFor(const BuiltProgram& program, const KernelSignature& kernel,
                            const Specialization& specialization, VariantTarget target) const;
  std::string noteKey(std::string_view topic) const;

  std::span<const std::unique_ptr<Observer>> observers_;
  Background& background_;
  KernelLibraries libraries_;
  DiskCache cache_ = DiskCache::fromEnvironment();
  CompilerPool compilers_;
  bool hasCompiler_ = false;
  std::string identity_;
  std::string hostCpu_;
  std::pair<uint32_t, uint32_t> forcedGang_ = forcedGang();
};

}  // namespace cl2cm::runtime
