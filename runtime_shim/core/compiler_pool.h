#pragma once

#include <condition_variable>
#include <list>

#include "common/contract/compiler_client.h"
#include "runtime_shim/core/error.h"

namespace cl2cm::runtime {

// The compiler processes of a host. A request that finds all of them busy gets one more, so that it waits for no other.
class CompilerPool {
 public:
  // Calls `request` with a client of its own. Throws Error when the compiler gives no answer.
  template <typename Function>
  auto use(const Function& request) {
    const Lease lease(*this);
    try {
      return request(*lease.client);
    } catch (const CompilerUnreachable& error) {
      throw Error{error.isMissing ? CL_COMPILER_NOT_AVAILABLE : CL_OUT_OF_RESOURCES, error.what()};
    }
  }

  void afterFork();

 private:
  struct Lease {
    explicit Lease(CompilerPool& owner);
    Lease(const Lease&) = delete;
    ~Lease();

    CompilerPool& pool;
    std::list<CompilerClient>::iterator client;
  };

  std::list<CompilerClient> idle_;  // the one last used first, as it is the likeliest to know the program
  std::list<CompilerClient> busy_;
  std::condition_variable freed_;
};

}  // namespace cl2cm::runtime
