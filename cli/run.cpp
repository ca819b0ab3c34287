#include "cli/commands.h"
#include "support/files.h"
#include "support/settings.h"
#include "tools/session/tally.h"

namespace cl2cm::cli {

Exit run(const RunOptions& options) {
  const support::TempDirectory directory;
  const auto tally = session::Tally::create(directory.path());
  const Exit exit = HostProcess(options.command, runtimeEnvironment(options.runtime, directory.path())).wait();
  support::warn(tally->summary());
  return exit;
}

}  // namespace cl2cm::cli
