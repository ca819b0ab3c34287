#include "common/system/installation.h"

#include <dlfcn.h>
#include <link.h>

#include <climits>
#include <cstdlib>

namespace cl2cm::support {
namespace {

struct Prefix {
  char path[PATH_MAX] = "";
};

Prefix findPrefix() {
  Dl_info info{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&findPrefix), &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  Prefix prefix;
  if (!realpath(object && object->l_name[0] ? object->l_name : "/proc/self/exe", prefix.path)) return {};
  std::string_view folder = prefix.path;
  folder = folder.substr(0, folder.rfind('/'));
  for (const std::string_view place : {"/lib/cl2cm", "/tests/bin", "/bench/bin", "/bin"}) {
    if (!folder.ends_with(place)) continue;
    folder.remove_suffix(place.size());
    break;
  }
  prefix.path[folder.size()] = '\0';
  return prefix;
}

const char* prefix() {
  static const Prefix prefix = findPrefix();
  return prefix.path;
}

// A library may have been loaded by a relative path, which a later chdir would spoil.
[[gnu::constructor]] void findPrefixOnLoad() { prefix(); }

}  // namespace

std::string installedPath(std::string_view relative) { return prefix() + ("/" + std::string(relative)); }

const char* version() { return CL2CM_VERSION; }

}  // namespace cl2cm::support
