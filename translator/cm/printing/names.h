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
  // For a macro or constant of the source. The first is spelled in capitals.
  std::string number(const std::string& wanted);
  // Visible in the current function, and new to it.
  std::string unused(std::string_view wanted) { return pick(wanted, locals_, usedInFunction_); }
  // For a loop that may enclose any code of the current function.
  std::string counter();
  // Visible until it is released or the current block is left. It is the first of the wanted names that is free, if
  // any.
  std::string scoped(const std::vector<std::string>& wanted);
  bool isTaken(const std::string& name) const { return locals_.contains(name); }
  void release(const std::string& name) { locals_.erase(name); }

  void enterBlock() { blocks_.emplace_back(); }
  void leaveBlock();
  void startKernel();
  void startFunction(bool seesParameters);

 private:
  using Set = std::unordered_set<std::string>;
  bool isFree(const std::string& name, const Set& avoided) const;
  std::string pick(std::string_view wanted, Set& scope, const Set& avoided);

  std::vector<std::vector<std::string>> blocks_;
  Set globals_;
  Set parameters_;
  Set locals_;
  Set usedInFunction_;
  Set usedInKernel_;
  bool seesParameters_ = true;
  std::unordered_map<std::string, unsigned> lastSuffix_;  // below which numbered names are mostly taken
};

bool looksLikeMacro(const std::string& name);

// The word with its first letter in upper case.
std::string capitalized(std::string_view word);

}  // namespace cl2cm::cm
