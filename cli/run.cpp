#include "cli/commands.h"
#include "support/files.h"
#include "support/settings.h"
#include "tools/session/tally.h"
#include "tools/trace/timeline.h"

namespace cl2cm::cli {

Exit run(const RunOptions& options) {
  checkWritable(options.trace);
  const support::TempDirectory directory;
  const auto tally = session::Tally::create(directory.path());
  const std::string logs = trace::logDirectory(directory.path());
  if (!options.trace.empty()) support::makeDirectories(logs);

  Exit exit = HostProcess(options.command, runtimeEnvironment(options.runtime, directory.path())).wait();
  try {
    if (!options.trace.empty()) trace::publishTrace(logs, options.trace);
  } catch (const std::exception& error) {
    support::warn(error.what());
    if (exit.status == 0) exit.status = 1;
  }
  support::warn(tally->summary());
  return exit;
}

}  // namespace cl2cm::cli
