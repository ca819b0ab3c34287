// Command-line options for what a launch would otherwise tell the compiler.
#pragma once

#include <string>
#include <vector>

#include "common/contract/build_options.h"
#include "translator/driver/cm_variant.h"

namespace CLI {
class App;
}

namespace cl2cm::driver {

bool isSameFile(const std::string& a, const std::string& b);

class LaunchOptions {
 public:
  // Adds the options, whose values this object then receives. A malformed one is a usage error of `app`.
  explicit LaunchOptions(CLI::App& app);

  // The chosen kernels of a program with their specialisations. Throws InputError where an option does not fit them.
  std::vector<KernelChoice> choose(const ir::Module& program, const std::string& path) const;
  // The same, with any local size where none is stated. It names on standard error each default that matters.
  std::vector<KernelChoice> chooseForCm(const ir::Module& program, const std::string& path) const;
  VariantTarget target(const std::vector<std::string>& buildOptions) const;
  const std::vector<std::string>& kernels() const { return kernels_; }

 private:
  bool isAssumed(const std::string& argument) const;
  std::vector<std::string> defaultsOf(const KernelSignature& kernel) const;
  void applyLocalSize(const KernelSignature& kernel, Specialization& specialization) const;

  std::vector<std::string> kernels_;
  std::vector<uint32_t> localSize_;
  std::vector<uint32_t> tile_;
  std::vector<std::string> assumptions_;
  bool globalOffset_ = false;
  bool large_ = false;
};

}  // namespace cl2cm::driver
