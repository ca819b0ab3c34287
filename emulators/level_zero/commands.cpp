// Immediate command lists and events. The commands of all lists run in the order in which they came.
#include <chrono>
#include <cstring>
#include <set>

#include "emulators/level_zero/driver.h"

namespace cl2cm::ze {
namespace {

using State = EventHandle::State;

struct CommandListHandle {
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

void demandDevice(const SoftwareDriver& driver) {
  if (driver.isLost) throw Refusal{ZE_RESULT_ERROR_DEVICE_LOST};
}

void createList(SoftwareDriver& driver, ze_context_handle_t context, ze_device_handle_t device,
                const ze_command_queue_desc_t* wanted, ze_command_list_handle_t* list) {
  driver.checkOwners(context, device);
  demandType(wanted, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  demand(wanted->ordinal <= kComputeQueueGroup && wanted->index == 0, "there is no such queue");
  demand(wanted->mode != ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS, "it has no synchronous lists",
         ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  driver.publish(list, std::make_shared<CommandListHandle>(wanted->ordinal == kComputeQueueGroup));
}

void append(SoftwareDriver& driver, ze_command_list_handle_t list, ze_event_handle_t signal, uint32_t waitCount,
            std::function<void()> run) {
  driver.find<CommandListHandle>(list);
  demandDevice(driver);
  demand(waitCount == 0 && signal != nullptr, "a command must signal an event and wait for none",
         ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
  const std::shared_ptr<EventHandle> event = driver.find<EventHandle>(signal);
  demand(event->state == State::Reset, "the event has not been reset", ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
  driver.pending.push_back({event, std::move(run)});
  event->state = State::Pending;
}

void appendLaunch(SoftwareDriver& driver, ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                  const ze_group_count_t* groups, ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t*) {
  demand(driver.find<CommandListHandle>(list)->computes, "a copy engine runs no kernel");
  append(driver, list, signal, waitCount, [&driver, launch = captureLaunch(driver, kernel, *groups)] {
    if (driver.options.fails("Task")) throw Refusal{ZE_RESULT_ERROR_DEVICE_LOST};
    if (!driver.options.fails("Result")) launch();
  });
}

// One side of a copy, which may also be the host's own memory.
struct CopySide {
  CopySide(const SoftwareDriver& driver, const void* address, size_t size)
      : use(driver.memoryAt(address)), data(use.memory ? use.data() : const_cast<void*>(address)) {
    demand(!use.memory || size <= use.size(), "the range leaves its allocation");
  }

  MemoryUse use;
  void* data;
};

void appendCopy(SoftwareDriver& driver, ze_command_list_handle_t list, void* to, const void* from, size_t size,
                ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t*) {
  append(driver, list, signal, waitCount,
         [target = CopySide(driver, to, size), source = CopySide(driver, from, size), size] {
           std::memcpy(target.data, source.data, size);
         });
}

void appendFill(SoftwareDriver& driver, ze_command_list_handle_t list, void* to, const void* pattern,
                size_t patternSize, size_t size, ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t*) {
  demand(patternSize == 1, "the pattern is too long", ZE_RESULT_ERROR_INVALID_SIZE);
  const CopySide target(driver, to, size);
  demand(target.use.memory != nullptr, "the address is in no allocation");
  append(driver, list, signal, waitCount,
         [target, value = *static_cast<const uint8_t*>(pattern), size] { std::memset(target.data, value, size); });
}

void createPool(SoftwareDriver& driver, ze_context_handle_t context, const ze_event_pool_desc_t* wanted,
                uint32_t deviceCount, ze_device_handle_t* devices, ze_event_pool_handle_t* pool) {
  driver.checkOwners(context, deviceCount > 0 ? *devices : driver.device);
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

void awaitEvent(SoftwareDriver& driver, ze_event_handle_t handle, uint64_t /*timeLimit*/) {
  const std::shared_ptr<EventHandle> event = driver.find<EventHandle>(handle);
  demandDevice(driver);
  demand(event->flushesForHost, "the host cannot see the event, or what came before it");
  demand(event->state != State::Reset, "nothing will signal the event");
  while (event->state == State::Pending) {
    const PendingCommand command = std::move(driver.pending.front());
    driver.pending.pop_front();
    const uint64_t start = ticks();
    // A kernel that breaks a rule of the hardware takes the device with it.
    driver.isLost = true;
    try {
      command.run();
    } catch (const std::runtime_error& error) {
      throw Refusal{ZE_RESULT_ERROR_DEVICE_LOST, error.what()};
    }
    driver.isLost = false;
    // The counter wraps during every command.
    command.signal->time = {(uint64_t{1} << kTimestampBits) - 1, ticks() - start};
    command.signal->state = State::Signalled;
  }
}

void resetEvent(SoftwareDriver& driver, ze_event_handle_t handle) {
  EventHandle& event = *driver.find<EventHandle>(handle);
  demand(event.state != State::Pending, "a command has yet to signal the event");
  event.state = State::Reset;
}

void queryTimestamp(SoftwareDriver& driver, ze_event_handle_t handle, ze_kernel_timestamp_result_t* result) {
  const EventHandle& event = *driver.find<EventHandle>(handle);
  demand(event.isTimed, "the event's pool has no timestamps", ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
  if (event.state != State::Signalled) throw Refusal{ZE_RESULT_NOT_READY};
  *result = {event.time, event.time};
}

}  // namespace
}  // namespace cl2cm::ze

using namespace cl2cm::ze;

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t, ze_command_list_dditable_t* table) {
  table->pfnCreateImmediate = entry<"zeCommandListCreateImmediate", createList>;
  table->pfnAppendLaunchKernel = entry<"zeCommandListAppendLaunchKernel", appendLaunch>;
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
  table->pfnHostReset = entry<"zeEventHostReset", resetEvent>;
  table->pfnQueryKernelTimestamp = entry<"zeEventQueryKernelTimestamp", queryTimestamp>;
  return ZE_RESULT_SUCCESS;
}
