#include "tests/support/spirv.h"

#include <iomanip>
#include <sstream>

#include "tests/support/command.h"
#include "tests/support/files.h"

namespace cl2cm::test {

std::string compileToSpirv(const std::string& compiler, const std::string& source, const std::string& options) {
  const std::string folder = makeScratchFolder();
  writeFile(folder + "/program.cl", source);
  std::vector<std::string> command;
  std::istringstream words(compiler + " -cl-std=CL1.2 -fno-crash-diagnostics " + options +
                           " -c program.cl -o program.spv");
  for (std::string word; words >> std::quoted(word);) command.push_back(word);
  const CommandResult result = runCommand(command, {.folder = folder});
  if (result.status != 0) throw NoSpirv(result.err.substr(0, 2000));
  return readFile(folder + "/program.spv");
}

}  // namespace cl2cm::test
