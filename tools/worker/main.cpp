// Runs cases on the first device that the ICD loader shows. Descriptor 0 is a socket, on which the worker sends the
// device's name and a failure (one of them empty), and then answers each case with an outcome. The one argument is a
// directory for scratch files.
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "common/contract/message_stream.h"
#include "common/replay_case/encoding.h"
#include "tools/worker/case_runner.h"

int main(int argc, char** argv) {
  using namespace cl2cm;
  if (argc != 2) return 2;
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // a kernel that hangs must not outlive the command
  try {
    diff::CaseRunner runner(argv[1]);
    sendMessage(STDIN_FILENO, runner.name());
    sendMessage(STDIN_FILENO, "");
    while (const auto launch = diff::receiveCase(STDIN_FILENO)) diff::sendOutcome(STDIN_FILENO, runner.run(*launch));
    return 0;
  } catch (const std::exception& error) {
    sendMessage(STDIN_FILENO, "");
    sendMessage(STDIN_FILENO, error.what());
    return 1;
  }
}
