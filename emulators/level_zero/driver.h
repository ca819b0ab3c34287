// A Level Zero driver with simulated GPUs. It refuses much that a real one would let pass, and says why on stderr.
#pragma once

#include <level_zero/ze_ddi.h>

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <typeindex>
#include <vector>

#include "common/contract/simulator_abi.h"
#include "emulators/options/options.h"

namespace cl2cm::ze {

inline constexpr uint64_t kMaxAllocationBytes = (uint64_t{4} << 30) - 8192;
inline constexpr uint64_t kMemoryBytes = uint64_t{8} << 30;
inline constexpr size_t kMaxFillPatternBytes = 16;
inline constexpr uint32_t kThreadsPerSubslice = 128;
inline constexpr uint64_t kTimerHertz = 19'200'000;
inline constexpr uint32_t kTimestampBits = 32;
inline constexpr uint32_t kComputeQueueGroup = 1;

// Ends a call with the result. A reason is printed.
struct Refusal {
  ze_result_t result;
  std::string reason;
};
void demand(bool condition, const char* rule, ze_result_t result = ZE_RESULT_ERROR_INVALID_ARGUMENT);

template <typename Structure>
void demandType(const Structure* structure, ze_structure_type_t type) {
  demand(structure != nullptr && structure->stype == type, "a structure lacks its type");
}

struct DriverHandle {};
struct DeviceHandle;
struct ContextHandle {};

// Device memory has an address at which the host faults, and its bytes elsewhere.
struct DriverMemory {
  DriverMemory(size_t size, const DeviceHandle* owner);
  DriverMemory(const DriverMemory&) = delete;
  ~DriverMemory();

  const DeviceHandle* owner;  // null for the host
  std::set<const DeviceHandle*> residentOn;
  size_t size;
  std::byte* bytes;
  std::byte* address;
};

// Memory from an address to the end of its allocation. While it lasts, that may not be freed.
struct MemoryUse {
  std::shared_ptr<DriverMemory> memory;
  size_t offset = 0;

  std::byte* data() const { return memory->bytes + offset; }
  size_t size() const { return memory->size - offset; }
};

struct ImageHandle {
  MemoryUse pixels;
  SurfaceState surface;
};

struct EventHandle {
  enum class State : uint8_t { Reset, Pending, Signalled };

  bool isTimed = false;
  bool flushesForHost = false;
  State state = State::Reset;
  bool wasQueried = false;
  DeviceHandle* signaller = nullptr;
  ze_kernel_timestamp_data_t time{};
};

// A command runs only once the host waits for it or asks twice, which shows up a wait that is missing. Those between
// two barriers run last to first.
struct PendingCommand {
  std::shared_ptr<EventHandle> signal;  // a barrier may have none
  std::function<void()> run;            // empty for a barrier
};

struct DeviceHandle {
  const GpuTarget& gpu;
  uint8_t number;
  std::deque<PendingCommand> pending;
  std::optional<uint64_t> firstTick;  // its counter wraps right after this
  bool isLost = false;
};

class SoftwareDriver {
 public:
  // Throws unless zeInit has succeeded.
  static SoftwareDriver& instance();
  static void start();

  // Handles are never used twice, so that a stale one is always noticed.
  template <typename Handle, typename Object>
  void publish(Handle* out, std::shared_ptr<Object> object) {
    *out = reinterpret_cast<Handle>(++lastHandle_);
    objects_.emplace(*out, Published{typeid(Object), std::move(object)});
  }
  template <typename Object>
  std::shared_ptr<Object> find(const void* handle) const {
    const auto found = objects_.find(handle);
    demand(found != objects_.end() && found->second.type == typeid(Object), "a handle is unknown or of another kind",
           ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
    return std::static_pointer_cast<Object>(found->second.object);
  }
  template <typename Object>
  void destroy(const void* handle) {
    demand(find<Object>(handle).use_count() == 2, "the object is in use", ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
    objects_.erase(handle);
  }
  DeviceHandle& checkOwners(ze_context_handle_t context, ze_device_handle_t device) const {
    find<ContextHandle>(context);
    return *find<DeviceHandle>(device);
  }

  // It has no memory if the address is in no allocation.
  MemoryUse memoryAt(const void* address, const DeviceHandle& user) const;

  EmulatorOptions options;
  ze_driver_handle_t handle = nullptr;
  std::vector<ze_device_handle_t> devices;
  std::map<const std::byte*, std::shared_ptr<DriverMemory>> allocations;  // by address

 private:
  struct Published {
    std::type_index type;
    std::shared_ptr<void> object;
  };

  SoftwareDriver();

  std::map<const void*, Published> objects_;
  uintptr_t lastHandle_ = 0;
};

// Runs one call at a time, and fails it where the options say so.
ze_result_t runCall(const char* name, const std::function<void()>& body);

template <size_t Size>
struct CallName {
  constexpr CallName(const char (&name)[Size]) { std::copy_n(name, Size, text); }
  char text[Size];
};

// The entry point for a function that takes the driver and the call's arguments, and throws Refusal.
template <CallName Name, auto Function, typename... Arguments>
ze_result_t entry(Arguments... arguments) {
  return runCall(Name.text, [&] { Function(SoftwareDriver::instance(), arguments...); });
}

// What a launch of the kernel with its present arguments does.
std::function<void()> captureLaunch(SoftwareDriver& driver, const DeviceHandle& device, ze_kernel_handle_t kernel,
                                    const ze_group_count_t& groups);

void getGlobalTimestamps(SoftwareDriver& driver, ze_device_handle_t device, uint64_t* hostTime, uint64_t* deviceTicks);
void makeResident(SoftwareDriver& driver, ze_context_handle_t context, ze_device_handle_t device, void* address,
                  size_t size);

ze_result_t getImagePitch(ze_context_handle_t context, ze_device_handle_t device, size_t width, size_t height,
                          unsigned pixelBytes, size_t* pitch);

}  // namespace cl2cm::ze
