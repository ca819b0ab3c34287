// Immediate command lists and events. The lists of a device share one order.
#include <bit>
#include <chrono>
#include <cstring>
#include <set>
#include <utility>

#include "emulators/level_zero/driver.h"

namespace cl2cm::ze {
namespace {

using State = EventHandle::State;

struct CommandListHandle {
  DeviceHandle& device;
  bool computes;
};

struct EventPoolHandle {
  ze_event_pool_flags_t flags;
  uint32_t count;
  std::set<uint32_t> taken;
};

uint64_t ticks() {
  using Ticks = std::chrono::duration<double, std::ratio<1, kTimerHertz>>;
  return static_cast<uint64_t>(Ticks(std::chrono::steady_clock::now().time_since_epoch()).count());
}

uint64_t counterOf(DeviceHandle& device) {
  const uint64_t now = ticks();
  if (!device.firstTick) device.firstTick = now;
  return now - *device.firstTick + (uint64_t{1} << kTimestampBits) - 1;
}

void demandDevice(const DeviceHandle& device) {
  if (device.isLost) throw Refusal{ZE_RESULT_ERROR_DEVICE_LOST};
}

void createList(SoftwareDriver& driver, ze_context_handle_t context, ze_device_handle_t device,
                const ze_command_queue_desc_t* wanted, ze_command_list_handle_t* list) {
  DeviceHandle& owner = driver.checkOwners(context, device);
  demandType(wanted, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  demand(wanted->ordinal <= kComputeQueueGroup && wanted->index == 0, "there is no such queue");
  demand(wanted->mode != ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS, "it has no synchronous lists",
         ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  driver.publish(list,
                 std::make_shared<CommandListHandle>(CommandListHandle{owner, wanted->ordinal == kComputeQueueGroup}));
}

DeviceHandle& deviceOf(const SoftwareDriver& driver, ze_command_list_handle_t list) {
  return driver.find<CommandListHandle>(list)->device;
}

void append(SoftwareDriver& driver, ze_command_list_handle_t list, ze_event_handle_t signal, uint32_t waitCount,
            std::function<void()> run) {
  DeviceHandle& device = deviceOf(driver, list);
  demandDevice(device);
  demand(waitCount == 0 && (signal != nullptr || !run), "a command must signal an event and wait for none",
         ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  const std::shared_ptr<EventHandle> event = signal != nullptr ? driver.find<EventHandle>(signal) : nullptr;
  if (event) {
    demand(event->state == State::Reset, "the event has not been reset",
           ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
    event->state = State::Pending;
    event->signaller = &device;
  }
  device.pending.push_back({event, std::move(run)});
}

void appendBarrier(SoftwareDriver& driver, ze_command_list_handle_t list, ze_event_handle_t signal, uint32_t waitCount,
                   ze_event_handle_t*) {
  append(driver, list, signal, waitCount, {});
}

void appendLaunch(SoftwareDriver& driver, ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                  const ze_group_count_t* groups, ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t*) {
  demand(driver.find<CommandListHandle>(list)->computes, "a copy engine runs no kernel");
  append(driver, list, signal, waitCount,
         [&driver, launch = captureLaunch(driver, deviceOf(driver, list), kernel, *groups)] {
           if (driver.options.fails("Task")) throw Refusal{ZE_RESULT_ERROR_DEVICE_LOST};
           if (!driver.options.fails("Result")) launch();
         });
}

// One side of a copy, which may also be the host's own memory.
struct CopySide {
  CopySide(const SoftwareDriver& driver, ze_command_list_handle_t list, const void* address, size_t size)
      : use(driver.memoryAt(address, deviceOf(driver, list))),
        data(use.memory ? use.data() : static_cast<std::byte*>(const_cast<void*>(address))) {
    demand(!use.memory || size <= use.size(), "the range leaves its allocation");
  }

  MemoryUse use;
  std::byte* data;
};

void appendCopy(SoftwareDriver& driver, ze_command_list_handle_t list, void* to, const void* from, size_t size,
                ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t*) {
  append(driver, list, signal, waitCount,
         [target = CopySide(driver, list, to, size), source = CopySide(driver, list, from, size), size] {
           std::memcpy(target.data, source.data, size);
         });
}

void appendFill(SoftwareDriver& driver, ze_command_list_handle_t list, void* to, const void* pattern,
                size_t patternSize, size_t size, ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t*) {
  demand(std::has_single_bit(patternSize) && patternSize <= kMaxFillPatternBytes, "the pattern has no valid size",
         ZE_RESULT_ERROR_INVALID_SIZE);
  const CopySide target(driver, list, to, size);
  demand(target.use.memory != nullptr, "the address is in no allocation");
  append(driver, list, signal, waitCount,
         [target, bytes = std::string(static_cast<const char*>(pattern), patternSize), size] {
           for (size_t at = 0; at < size; ++at)
             target.data[at] = static_cast<std::byte>(bytes[at & (bytes.size() - 1)]);
         });
}

void createPool(SoftwareDriver& driver, ze_context_handle_t context, const ze_event_pool_desc_t* wanted,
                uint32_t deviceCount, ze_device_handle_t* devices, ze_event_pool_handle_t* pool) {
  driver.checkOwners(context, deviceCount > 0 ? *devices : driver.devices[0]);
  demandType(wanted, ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
  driver.publish(pool, std::make_shared<EventPoolHandle>(EventPoolHandle{wanted->flags, wanted->count}));
}

void createEvent(SoftwareDriver& driver, ze_event_pool_handle_t handle, const ze_event_desc_t* wanted,
                 ze_event_handle_t* event) {
  EventPoolHandle& pool = *driver.find<EventPoolHandle>(handle);
  demandType(wanted, ZE_STRUCTURE_TYPE_EVENT_DESC);
  demand(wanted->index < pool.count && pool.taken.insert(wanted->index).second, "the index is taken or out of range");
  driver.publish(event, std::make_shared<EventHandle>(
                            EventHandle{.isTimed = (pool.flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP) != 0,
                                        .flushesForHost = (pool.flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE) != 0 &&
                                                          (wanted->signal & ZE_EVENT_SCOPE_FLAG_HOST) != 0}));
}

void runNext(DeviceHandle& device) {
  auto next = std::ranges::find_if(device.pending, [](const PendingCommand& command) { return !command.run; });
  if (next != device.pending.begin()) --next;
  const PendingCommand command = std::move(*next);
  device.pending.erase(next);
  const uint64_t start = counterOf(device);
  try {
    if (command.run) command.run();
  } catch (...) {
    // A kernel that breaks a rule of the hardware takes the device with it.
    device.isLost = true;
    device.pending.clear();
    throw;
  }
  if (!command.signal) return;
  constexpr uint64_t kMask = (uint64_t{1} << kTimestampBits) - 1;
  command.signal->time = {start & kMask, counterOf(device) & kMask};
  command.signal->state = State::Signalled;
}

void awaitEvent(SoftwareDriver& driver, ze_event_handle_t handle, uint64_t /*timeLimit*/) try {
  const std::shared_ptr<EventHandle> event = driver.find<EventHandle>(handle);
  demand(event->flushesForHost, "the host cannot see the event, or what came before it");
  demand(event->state != State::Reset, "nothing will signal the event");
  while (event->state == State::Pending) {
    demandDevice(*event->signaller);
    runNext(*event->signaller);
  }
} catch (const std::runtime_error& error) {
  throw Refusal{ZE_RESULT_ERROR_DEVICE_LOST, error.what()};
}

void queryEvent(SoftwareDriver& driver, ze_event_handle_t handle) {
  EventHandle& event = *driver.find<EventHandle>(handle);
  if (event.state != State::Signalled && !std::exchange(event.wasQueried, true)) throw Refusal{ZE_RESULT_NOT_READY};
  awaitEvent(driver, handle, 0);
}

void resetEvent(SoftwareDriver& driver, ze_event_handle_t handle) {
  EventHandle& event = *driver.find<EventHandle>(handle);
  demand(event.state != State::Pending, "a command has yet to signal the event");
  event.state = State::Reset;
  event.wasQueried = false;
}

void queryTimestamp(SoftwareDriver& driver, ze_event_handle_t handle, ze_kernel_timestamp_result_t* result) {
  const EventHandle& event = *driver.find<EventHandle>(handle);
  demand(event.isTimed, "the event's pool has no timestamps", ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
  if (event.state != State::Signalled) throw Refusal{ZE_RESULT_NOT_READY};
  *result = {event.time, event.time};
}

}  // namespace

void getGlobalTimestamps(SoftwareDriver& driver, ze_device_handle_t device, uint64_t* hostTime, uint64_t* deviceTicks) {
  // Intel's driver gives a clock of its own choice here.
  *hostTime = 0;
  *deviceTicks = counterOf(*driver.find<DeviceHandle>(device));
}

}  // namespace cl2cm::ze

using namespace cl2cm::ze;

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t, ze_command_list_dditable_t* table) {
  table->pfnCreateImmediate = entry<"zeCommandListCreateImmediate", createList>;
  table->pfnAppendLaunchKernel = entry<"zeCommandListAppendLaunchKernel", appendLaunch>;
  table->pfnAppendBarrier = entry<"zeCommandListAppendBarrier", appendBarrier>;
  table->pfnAppendMemoryCopy = entry<"zeCommandListAppendMemoryCopy", appendCopy>;
  table->pfnAppendMemoryFill = entry<"zeCommandListAppendMemoryFill", appendFill>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetEventPoolProcAddrTable(ze_api_version_t, ze_event_pool_dditable_t* table) {
  table->pfnCreate = entry<"zeEventPoolCreate", createPool>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetEventProcAddrTable(ze_api_version_t, ze_event_dditable_t* table) {
  table->pfnCreate = entry<"zeEventCreate", createEvent>;
  table->pfnHostSynchronize = entry<"zeEventHostSynchronize", awaitEvent>;
  table->pfnQueryStatus = entry<"zeEventQueryStatus", queryEvent>;
  table->pfnHostReset = entry<"zeEventHostReset", resetEvent>;
  table->pfnQueryKernelTimestamp = entry<"zeEventQueryKernelTimestamp", queryTimestamp>;
  return ZE_RESULT_SUCCESS;
}
