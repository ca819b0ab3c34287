#include "tools/cli/runtime_options.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <stdexcept>
#include <system_error>

#include "common/contract/serialization.h"
#include "common/manifest/manifest.h"
#include "common/system/files.h"
#include "common/system/installation.h"
#include "common/system/settings.h"

namespace cl2cm::cli {
namespace {

using support::absolutePath;
using support::Setting;

void checkAccess(const std::string& path, int mode, const std::string& action) {
  if (access(path.c_str(), mode) != 0) throw std::system_error(errno, std::generic_category(), "cannot " + action);
}

// The runtime would only warn, and then compile.
void checkLibrary(const std::string& path) {
  const std::optional<std::string> bytes = support::readFile(path);
  if (!bytes) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  if (absolutePath(path).find(':') != std::string::npos) {
    throw std::runtime_error("cannot use " + path + ": a library's path may hold no colon");
  }
  try {
    library::decodeLibrary(*bytes);
  } catch (const DecodeError& error) {
    throw std::runtime_error("cannot use " + path + ": " + error.what());
  }
}

}  // namespace

void checkWritable(const std::string& path) {
  if (path.empty()) return;
  struct stat status{};
  if (stat(path.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode)) throw std::system_error(EISDIR, std::generic_category(), "cannot write " + path);
    return checkAccess(path, W_OK, "write " + path);
  }
  const std::string absolute = absolutePath(path);
  checkAccess(absolute.substr(0, absolute.rfind('/') + 1), W_OK, "write " + path);
}

std::vector<std::string> runtimeEnvironment(const RuntimeOptions& options, const std::string& sessionDirectory) {
  const std::string icd = support::icdPath();
  checkAccess(icd, R_OK, "find the runtime " + icd);
  // ocl-icd takes a library in the first variable, and the Khronos loader in the second.
  std::vector<std::string> environment{"OCL_ICD_VENDORS=" + icd, "OCL_ICD_FILENAMES=" + icd,
                                       "OCL_ICD_DEFAULT_PLATFORM"};
  const auto set = [&](Setting setting, const std::string& value) {
    if (!value.empty()) environment.push_back(support::settingName(setting) + ("=" + value));
  };
  // Without this, DPC++ lists only Intel's own platforms.
  if (!std::getenv("SYCL_DEVICE_ALLOWLIST")) environment.emplace_back("SYCL_DEVICE_ALLOWLIST=");
  set(Setting::AnyDeviceType, "1");
  set(Setting::Session, absolutePath(sessionDirectory));
  set(Setting::Backend, options.backend);
  if (!options.gpu.empty() && options.backend != "sim") throw std::runtime_error("--gpu needs --backend sim");
  set(Setting::Gpu, options.gpu);

  if (!options.dump.empty()) support::makeDirectories(options.dump);
  set(Setting::Dump, absolutePath(options.dump));
  if (!options.override.empty()) checkAccess(options.override + "/", R_OK, "read the directory " + options.override);
  set(Setting::Override, absolutePath(options.override));

  std::string libraries;
  for (const std::string& library : options.libraries) {
    checkLibrary(library);
    libraries += (libraries.empty() ? "" : ":") + absolutePath(library);
  }
  set(Setting::Libraries, libraries);
  return environment;
}

}  // namespace cl2cm::cli
