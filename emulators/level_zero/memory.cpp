// Allocations and images.
#include <sys/mman.h>

#include <bit>
#include <cstring>

#include "common/contract/image_formats.h"
#include "common/contract/level_zero_extensions.h"
#include "emulators/level_zero/driver.h"

namespace cl2cm::ze {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr size_t kMaxImageExtent = 16384;
constexpr int kUninitialized = 0xcd;
constexpr size_t kMaxMarkedBytes = 64 << 20;

size_t pitchOf(size_t rowBytes) { return (rowBytes + 63) / 64 * 64; }

std::byte* mapPages(size_t size, int protection) {
  void* pages = mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(pages);
}

void allocate(SoftwareDriver& driver, const void* extension, size_t size, size_t alignment, const DeviceHandle* owner,
              void** address) {
  const auto* relaxed = static_cast<const ze_relaxed_allocation_limits_exp_desc_t*>(extension);
  if (relaxed != nullptr) {
    demandType(relaxed, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
    demand(relaxed->flags == ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE, "no limit is relaxed");
  }
  demand(size > 0 && size <= (relaxed != nullptr ? kMemoryBytes : kMaxAllocationBytes), "the size is out of range",
         ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
  demand(std::popcount(alignment) <= 1 && alignment <= kPageBytes, "the alignment is no power of two up to a page",
         ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT);
  const auto memory = std::make_shared<DriverMemory>(size, owner);
  driver.allocations[memory->address] = memory;
  *address = memory->address;
}

void allocateOnDevice(SoftwareDriver& driver, ze_context_handle_t context, const ze_device_mem_alloc_desc_t* wanted,
                      size_t size, size_t alignment, ze_device_handle_t device, void** address) {
  demandType(wanted, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
  allocate(driver, wanted->pNext, size, alignment, &driver.checkOwners(context, device), address);
}

void allocateOnHost(SoftwareDriver& driver, ze_context_handle_t context, const ze_host_mem_alloc_desc_t* wanted,
                    size_t size, size_t alignment, void** address) {
  driver.find<ContextHandle>(context);
  demandType(wanted, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
  allocate(driver, wanted->pNext, size, alignment, nullptr, address);
}

void freeMemory(SoftwareDriver& driver, ze_context_handle_t context, void* address) {
  driver.find<ContextHandle>(context);
  const auto found = driver.allocations.find(static_cast<std::byte*>(address));
  demand(found != driver.allocations.end(), "the address starts no allocation");
  demand(found->second.use_count() == 1, "an image or a command still uses the memory");
  driver.allocations.erase(found);
}

void createImage(SoftwareDriver& driver, ze_context_handle_t context, ze_device_handle_t device,
                 const ze_image_desc_t* wanted, ze_image_handle_t* handle) {
  const DeviceHandle& owner = driver.checkOwners(context, device);
  demandType(wanted, ZE_STRUCTURE_TYPE_IMAGE_DESC);
  demand(wanted->type == ZE_IMAGE_TYPE_2D && wanted->format.layout == ZE_IMAGE_FORMAT_LAYOUT_8 &&
             wanted->format.type == ZE_IMAGE_FORMAT_TYPE_UINT,
         "it has only 2-D images of bytes", ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT);
  demand(wanted->width - 1 < kMaxImageExtent && wanted->height - 1 < kMaxImageExtent, "the size is out of range");
  const size_t pitch = pitchOf(wanted->width);
  const size_t size = pitch * wanted->height;
  MemoryUse pixels;
  if (const auto* over = static_cast<const ZePitchedImage*>(wanted->pNext)) {
    demand(over->type == ZePitchedImage::kType, "an extension is unknown", ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION);
    pixels = driver.memoryAt(over->data, owner);
    demand(pixels.memory && pixels.size() >= size, "the image does not lie within an allocation");
    demand(pixels.offset % 64 == 0, "the image's memory is misaligned");
  } else {
    pixels.memory = std::make_shared<DriverMemory>(size, &owner);
  }
  const SurfaceState surface{.shape = SurfaceState::Shape::Image2D,
                             .data = pixels.data(),
                             .size = size,
                             .extent = {static_cast<uint32_t>(wanted->width), wanted->height, 1},
                             .rowPitch = pitch,
                             .channelOrder = kOrderR,
                             .channelType = kUnsignedInt8};
  driver.publish(handle, std::make_shared<ImageHandle>(pixels, surface));
}

void destroyImage(SoftwareDriver& driver, ze_image_handle_t image) { driver.destroy<ImageHandle>(image); }

}  // namespace

DriverMemory::DriverMemory(size_t size, const DeviceHandle* owner)
    : owner(owner),
      size(size),
      bytes(mapPages(size, PROT_READ | PROT_WRITE)),
      address(owner != nullptr ? mapPages(size, PROT_NONE) : bytes) {
  std::memset(bytes, kUninitialized, std::min(size, kMaxMarkedBytes));
}

DriverMemory::~DriverMemory() {
  if (address != bytes) munmap(address, size);
  munmap(bytes, size);
}

MemoryUse SoftwareDriver::memoryAt(const void* address, const DeviceHandle& user) const {
  const auto* byte = static_cast<const std::byte*>(address);
  auto found = allocations.upper_bound(byte);
  if (found == allocations.begin()) return {};
  const size_t offset = byte - (--found)->first;
  if (offset >= found->second->size) return {};
  demand(found->second->owner == nullptr || found->second->owner == &user, "the memory lies on another device");
  return {found->second, offset};
}

void makeResident(SoftwareDriver& driver, ze_context_handle_t context, ze_device_handle_t device, void* address,
                  size_t size) {
  const DeviceHandle& user = driver.checkOwners(context, device);
  const MemoryUse use = driver.memoryAt(address, user);
  demand(use.memory && size <= use.size(), "the range lies in no allocation");
  use.memory->residentOn.insert(&user);
}

ze_result_t getImagePitch(ze_context_handle_t context, ze_device_handle_t device, size_t width, size_t /*height*/,
                          unsigned pixelBytes, size_t* pitch) {
  return runCall(kZeGetImagePitchName, [&] {
    SoftwareDriver::instance().checkOwners(context, device);
    *pitch = pitchOf(width * pixelBytes);
  });
}

}  // namespace cl2cm::ze

using namespace cl2cm::ze;

ze_result_t zeGetMemProcAddrTable(ze_api_version_t, ze_mem_dditable_t* table) {
  table->pfnAllocDevice = entry<"zeMemAllocDevice", allocateOnDevice>;
  table->pfnAllocHost = entry<"zeMemAllocHost", allocateOnHost>;
  table->pfnFree = entry<"zeMemFree", freeMemory>;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetImageProcAddrTable(ze_api_version_t, ze_image_dditable_t* table) {
  table->pfnCreate = entry<"zeImageCreate", createImage>;
  table->pfnDestroy = entry<"zeImageDestroy", destroyImage>;
  return ZE_RESULT_SUCCESS;
}
