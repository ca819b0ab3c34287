#pragma once

#include <string>
#include <string_view>

namespace cl2cm::runtime {

// A shared object loaded from memory. So the bytes that run are the ones that were checksummed, and the cache may lie
// on a noexec mount. Failures throw Error.
class SharedObject {
 public:
  SharedObject(const std::string& name, std::string_view bytes);
  SharedObject(const SharedObject&) = delete;
  SharedObject& operator=(const SharedObject&) = delete;
  ~SharedObject();

  const void* symbol(const char* name) const;

 private:
  void* handle_;
};

}  // namespace cl2cm::runtime
