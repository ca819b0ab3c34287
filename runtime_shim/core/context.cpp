#include "runtime_shim/core/context.h"

#include "common/contract/cl_names.h"
#include "runtime_shim/core/failure.h"

namespace cl2cm::runtime {

void Context::reportLostWork(std::string_view kernel, const Error& error) const noexcept {
  if (!onError_.function) return;
  catchFailure([&] {
    std::string text = kernel.empty() ? "a command" : "the launch of kernel " + std::string(kernel);
    text += " failed with " + errorName(error.code) + (error.message.empty() ? "" : ": " + error.message);
    onError_.function(text.c_str(), nullptr, 0, onError_.userData);
  });
}

}  // namespace cl2cm::runtime
