#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace cl2cm::cm {

// Hands out identifiers that are close to the wanted ones and clash with nothing in C++, CM or the file.
class Names {
 public:
  // Visible in the whole file. It also avoids the C library, as the emulators load kernels into a host process.
  std::string global(std::string_view wanted);
  // A global name. Its variants are numbered after an underscore, so that the second `log` is no `log2`.
  std::string function(const std::string& wanted);
  // Visible in all functions of the current kernel.
  std::string parameter(std::string_view wanted);
  // Visible in the current function.
  std::string local(std::string_view wanted);
  // For a loop that may enclose any code of the current function.
  std::string counter();
  // Visible until the current block is left.
  std::string scoped(std::string_view wanted);

  void enterBlock() { blocks_.emplace_back(); }
  void leaveBlock();
  void startKernel();
  void startFunction();

 private:
  using Set = std::unordered_set<std::string>;
  std::string pick(std::string_view wanted, Set& scope, const Set& alsoAvoided);

  std::vector<std::vector<std::pair<std::string, std::string>>> blocks_;  // each name with its stem
  Set globals_;
  Set parameters_;
  Set locals_;
  Set usedInFunction_;
  Set usedInKernel_;
  std::unordered_map<std::string, unsigned> lastSuffix_;
};

// The word with its first letter in upper case.
std::string capitalized(std::string_view word);

// Source text as `//` lines that can neither continue onto code nor be taken for a contract.
std::string asComment(std::string_view text);

}  // namespace cl2cm::cm
