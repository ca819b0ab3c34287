// An immediate command list whose commands run in order, each with an event of its own.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "runtime_shim/core/backend.h"
#include "runtime_shim/level_zero_backend/discovery.h"

namespace cl2cm::runtime::gpu {

// It lives as long as the process. Its functions need the GPUs' lock, and those of its work do not.
class CommandStream {
 public:
  using Append = std::function<void(ze_command_list_handle_t list, ze_event_handle_t done)>;

  // `isLost` is set when a command does not end well.
  CommandStream(const LevelZeroLoader& ze, const FoundGpu& gpu, ze_context_handle_t context, std::atomic<bool>& isLost);

  std::shared_ptr<DeviceWork> submit(const Append& append);
  void drain() noexcept;

 private:
  class Work;

  ze_event_handle_t takeEvent();

  const LevelZeroLoader& ze;
  const FoundGpu& gpu_;
  ze_context_handle_t context_;
  std::atomic<bool>& isLost_;
  ze_command_list_handle_t list_ = nullptr;
  std::vector<ze_event_handle_t> spareEvents_;
  size_t unfinished_ = 0;  // as far as the host knows
};

}  // namespace cl2cm::runtime::gpu
