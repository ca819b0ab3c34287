#pragma once

#include <sys/types.h>

#include <mutex>
#include <string>

#include "common/contract/compiler_protocol.h"

namespace cl2cm::runtime {

// The helper process, started on the first request and again whenever it has gone. It ends when the host does.
class CompilerProcess {
 public:
  // Both throw Error when there is no answer.
  BuildResult build(const BuildRequest& request);
  VariantResult compile(VariantRequest request, const std::string& ir);

  void afterFork();

 private:
  Reply exchange(const Request& request);
  bool isConnected() const;
  void start();
  void disconnect();

  std::mutex mutex_;
  int socket_ = -1;
  // The host may close our descriptor and get its number back for a file of its own.
  ino_t socketInode_ = 0;
  pid_t process_ = -1;
};

}  // namespace cl2cm::runtime
