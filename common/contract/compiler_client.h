// The client's side of compiler_protocol.h.
#pragma once

#include <sys/types.h>

#include <stdexcept>
#include <string>

#include "common/contract/compiler_protocol.h"

namespace cl2cm {

struct CompilerUnreachable : std::runtime_error {
  explicit CompilerUnreachable(const std::string& why, bool isMissing = false)
      : runtime_error(why), isMissing(isMissing) {}
  bool isMissing;  // it is not installed
};

// One helper process, started on the first request and again whenever it has gone. It ends with its client. A client
// serves one thread at a time, and throws CompilerUnreachable when there is no answer.
class CompilerClient {
 public:
  CompilerClient() = default;
  CompilerClient(const CompilerClient&) = delete;
  ~CompilerClient() { disconnect(); }

  Reply exchange(const Request& request);
  BuildResult build(const BuildRequest& request);
  // Sends `ir` only if the compiler does not know the program.
  VariantResult compile(VariantRequest request, const std::string& ir);

  // Ends the process, unless another one holds the connection too, as a parent does after a fork.
  void disconnect();

 private:
  bool isConnected() const;
  void start();

  int socket_ = -1;
  // A host may close our descriptor and get its number back for a file of its own.
  ino_t socketInode_ = 0;
  pid_t process_ = -1;
};

}  // namespace cl2cm
