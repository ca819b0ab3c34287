// The running CM thread, as the services see it.
#pragma once

#include <fmt/core.h>

#include "emulators/cm_device/dispatch.h"

namespace cl2cm::cmrt {

struct Thread {
  const ThreadSpace* dispatch = nullptr;
  std::array<uint32_t, 3> localId{};
  std::array<uint32_t, 3> groupId{};
  Binding slm;  // empty until cm_slm_init
  bool allocatedSlm = false;
};

Thread& currentThread();

// These end the dispatch. The thread's stack is abandoned, so nothing on it may own memory.
[[noreturn]] void faultWith(fmt::string_view format, fmt::format_args values);
template <typename... Values>
[[noreturn]] void fault(fmt::format_string<Values&...> format, Values... values) {
  faultWith(format, fmt::make_format_args(values...));
}

const cm_detail::DeviceServices& deviceServices();

// The two halves of the services.
void addMemoryServices(cm_detail::DeviceServices& services);
void addRegisterServices(cm_detail::DeviceServices& services);

}  // namespace cl2cm::cmrt
