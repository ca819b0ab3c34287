// What every OpenCL handle points to.
#pragma once

#include <CL/cl.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "runtime_shim/core/error.h"

struct _cl_icd_dispatch;

namespace cl2cm::runtime {

// The API sets this when the library is loaded.
inline constinit const _cl_icd_dispatch* dispatchTable = nullptr;

enum class ObjectKind : uint8_t {
  Platform,
  Device,
  Context,
  Queue,
  Memory,
  Sampler,
  Program,
  Kernel,
  Event,
  CommandBuffer,
  Count
};

// The ICD loader reads a handle before we can check it. So objects live in slots that are never given back to the
// heap, and a released handle keeps its dispatch table and is refused until much later, when its slot is used again.
struct ObjectHeader {
  const _cl_icd_dispatch* dispatch;
  std::atomic<uint64_t> tag;

  static constexpr uint64_t tagOf(ObjectKind kind) { return 0x636c32636d6f6200 | static_cast<uint64_t>(kind); }
};

void* allocateObjectSlot(ObjectKind kind, size_t bytes);
void freeObjectSlot(ObjectKind kind, void* slot);

// `Derived` has no virtual functions, so that the dispatch table comes first.
template <typename Derived, typename HandleType, ObjectKind Kind, cl_int InvalidCode>
class Object : ObjectHeader {
 public:
  using Handle = HandleType;

  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  static Derived* find(Handle handle) {
    auto* header = reinterpret_cast<ObjectHeader*>(handle);
    const bool valid = header && header->dispatch == dispatchTable && header->tag.load() == tagOf(Kind);
    return valid ? static_cast<Derived*>(header) : nullptr;
  }
  static Derived& from(Handle handle, cl_int code = InvalidCode) {
    Derived* object = find(handle);
    require(object, code);
    return *object;
  }
  Handle handle() const { return reinterpret_cast<Handle>(const_cast<Object*>(this)); }

  // The host's references are counted apart, so that releasing too often cannot free what a command still uses.
  Handle retainForHost() {
    retain();
    ++hostReferences_;
    return handle();
  }
  void releaseForHost() {
    cl_uint count = hostReferences_;
    do {
      require(count > 0, InvalidCode);
    } while (!hostReferences_.compare_exchange_weak(count, count - 1));
    release();
  }
  cl_uint hostReferences() const { return hostReferences_; }

  void retain() { ++references_; }
  void release() {
    if (--references_ == 0) delete static_cast<Derived*>(this);
  }

  static void* operator new(size_t bytes) { return allocateObjectSlot(Kind, bytes); }
  static void operator delete(void* slot) { freeObjectSlot(Kind, slot); }

 protected:
  Object() : ObjectHeader{dispatchTable, tagOf(Kind)} {}
  ~Object() = default;
  // For destructors that call the host back.
  void invalidate() { tag = 0; }

 private:
  std::atomic<uint32_t> references_ = 0;
  std::atomic<uint32_t> hostReferences_ = 0;
};

template <typename T>
class Ref {
 public:
  Ref(T* object = nullptr) : object_(object) {
    if (object_) object_->retain();
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_) object_->release();
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_; }
  auto handleOrNull() const { return object_ ? object_->handle() : nullptr; }

 private:
  T* object_;
};

template <typename T, typename... Arguments>
Ref<T> makeRef(Arguments&&... arguments) {
  return Ref<T>(new T(std::forward<Arguments>(arguments)...));
}

}  // namespace cl2cm::runtime
