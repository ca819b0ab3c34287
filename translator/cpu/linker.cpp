#include "translator/cpu/linker.h"

#include <fcntl.h>
#include <lld/Common/Driver.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <deque>
#include <mutex>
#include <stdexcept>
#include <system_error>
#include <vector>

#include "common/system/files.h"

LLD_HAS_DRIVER(elf)

namespace cl2cm::cpu {
namespace {

// LLD takes files by name. These have one without needing a writable folder.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) : descriptor_(memfd_create("cl2cm-object", MFD_CLOEXEC)) {
    if (!descriptor_ || !support::writeAll(descriptor_.get(), bytes)) {
      throw std::system_error(errno, std::generic_category(), "cannot pass a file to the linker");
    }
  }

  int descriptor() const { return descriptor_.get(); }
  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_.get()); }

 private:
  support::Descriptor descriptor_;
};

std::string runLinker(std::span<const std::string> inputs, std::span<const std::string> options) {
  const MemoryFile output("");
  std::deque<MemoryFile> files;
  std::vector<std::string> words{"ld.lld", "-shared", "--threads=1", "-z", "noexecstack", "-z", "now", "-o", "-"};
  words.insert(words.end(), options.begin(), options.end());
  for (const std::string& input : inputs) words.push_back(files.emplace_back(input).path());
  std::vector<const char*> arguments;
  for (const std::string& word : words) arguments.push_back(word.c_str());

  std::string messages;
  llvm::raw_string_ostream messageStream(messages);
  static std::mutex oneAtATime;  // LLD has global state
  const std::lock_guard lock(oneAtATime);
  // Standard output is the only place where LLD writes without making a temporary file beside it.
  std::fflush(stdout);
  const support::Descriptor savedOutput(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  dup2(output.descriptor(), STDOUT_FILENO);
  const lld::Result result = lld::lldMain(arguments, messageStream, messageStream, {{lld::Gnu, &lld::elf::link}});
  llvm::outs().flush();
  dup2(savedOutput.get(), STDOUT_FILENO);
  if (result.retCode != 0) throw std::runtime_error("linking failed: " + messages);
  return support::readFile(output.path()).value();
}

// Before AVX2, LLVM calls the C library for fused multiply-adds, and before SSE4 for rounding.
bool needsMathLibrary(std::span<const std::string> objects) {
  constexpr std::array kNames{"fma", "floor", "ceil", "trunc", "rint"};
  for (const std::string& object : objects) {
    for (const std::string name : kNames) {
      if (object.find(name + '\0') != std::string::npos || object.find(name + "f" + '\0') != std::string::npos)
        return true;
    }
  }
  return false;
}

}  // namespace

std::string linkSharedObject(std::span<const std::string> objects, std::span<const std::string> options) {
  std::vector<std::string> inputs(objects.begin(), objects.end());
  if (needsMathLibrary(objects)) {
    // Any library of that name makes the linker record the dependency, so none need be installed for the target.
    const MemoryFile hideAll("{ local: *; };");
    const std::array<std::string, 2> standIn{"--soname=libm.so.6", "--version-script=" + hideAll.path()};
    inputs.push_back(runLinker(objects.first(1), standIn));
  }
  return runLinker(inputs, options);
}

}  // namespace cl2cm::cpu
