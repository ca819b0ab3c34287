// Runs cases on the first device that the ICD loader shows. Descriptor 0 is a socket, on which the worker sends the
// device's name and a failure (one of them empty). Then it takes the program (empty if it has seen it), the launch and
// the descriptors of the input and the results, and answers with an outcome. The one argument is a directory for
// scratch files.
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "common/contract/message_stream.h"
#include "common/contract/serialization.h"
#include "tools/replay_case/capture_channel.h"
#include "tools/replay_case/encoding.h"
#include "tools/worker/case_runner.h"

namespace cl2cm::diff {
namespace {

void serve(CaseRunner& runner, int channel) {
  std::map<std::string, std::shared_ptr<const BuildRequest>> programs;
  while (const std::optional<std::string> program = receiveMessage(channel)) {
    LaunchCase launch = decodeLaunch(receiveMessage(channel).value_or(""));
    if (!program->empty()) programs[launch.programId] = std::make_shared<BuildRequest>(decode<BuildRequest>(*program));
    launch.program = programs.at(launch.programId);
    launch.memory = std::make_shared<SharedMemory>(receiveDescriptor(channel), SharedMemory::Writes::Private);
    const SharedMemory results(receiveDescriptor(channel), SharedMemory::Writes::Shared);
    sendMessage(channel, encodeOutcome(runner.run(launch, results)));
  }
}

}  // namespace
}  // namespace cl2cm::diff

int main(int argc, char** argv) {
  using namespace cl2cm;
  if (argc != 2) return 2;
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // a kernel that hangs must not outlive the command
  try {
    diff::CaseRunner runner(argv[1]);
    sendMessage(STDIN_FILENO, runner.name());
    sendMessage(STDIN_FILENO, "");
    diff::serve(runner, STDIN_FILENO);
    return 0;
  } catch (const std::exception& error) {
    sendMessage(STDIN_FILENO, "");
    sendMessage(STDIN_FILENO, error.what());
    return 1;
  }
}
