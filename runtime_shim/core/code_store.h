#pragma once

#include <span>

#include "common/observer/observer.h"
#include "runtime_shim/core/backend.h"
#include "runtime_shim/core/compiler_pool.h"
#include "runtime_shim/core/disk_cache.h"
#include "runtime_shim/core/kernel_libraries.h"

namespace cl2cm::runtime {

// Where compiled code comes from: ahead-of-time libraries, then the disk cache, then the compiler.
class CodeStore final : public Services {
 public:
  explicit CodeStore(std::span<const std::unique_ptr<Observer>> observers);

  // The result may describe a failed build.
  std::shared_ptr<const BuiltProgram> tryBuild(BuildRequest request);
  // Notes that `request` gives the same result as `program`, which spares a program binary its first compilation.
  void addEquivalent(const BuildRequest& request, const BuiltProgram& program);
  std::optional<std::vector<SourceUnit>> openLibrary(std::string_view bytes) { return libraries_.open(bytes); }

  std::shared_ptr<const BuiltProgram> build(BuildRequest request) override;
  VariantResult compile(const BuiltProgram& program, const KernelSignature& kernel,
                        const Specialization& specialization, VariantTarget target) override;
  std::string cached(std::string_view key, const std::function<std::string()>& make) override;

  // Whether any source can be built, if only by finding it in a library.
  bool canBuild() const;
  // Changes whenever the compiler binary does.
  const std::string& identity() const { return identity_; }
  void afterFork() { compilers_.afterFork(); }

 private:
  std::string buildKey(const BuildRequest& request) const;
  BuildResult findOrBuild(const BuildRequest& request);
  BuiltProgram rebuild(const BuiltProgram& program, const KernelSignature& kernel,
                       const Specialization& specialization);

  std::span<const std::unique_ptr<Observer>> observers_;
  KernelLibraries libraries_;
  DiskCache cache_ = DiskCache::fromEnvironment();
  CompilerPool compilers_;
  bool hasCompiler_ = false;
  std::string identity_;
  std::string hostCpu_;
  uint32_t gangCols_ = 0;
  uint32_t gangRows_ = 0;
};

}  // namespace cl2cm::runtime
