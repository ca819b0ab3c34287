#include "tests/support/drivers.h"

#include <cstdlib>
#include <mutex>
#include <stdexcept>

#include "tests/support/files.h"

namespace cl2cm::test {
namespace {

struct DriverInfo {
  std::string name;
  std::string platformName;
  std::string library;
};

DriverInfo describe(Driver driver) {
  switch (driver) {
    case Driver::Cl2cm: return {"cl2cm", "cl2cm", buildPath("lib/cl2cm/libcl2cm.so")};
    case Driver::Pocl: return {"pocl", "Portable Computing Language", "libpocl.so.2"};
    case Driver::Oclgrind: return {"oclgrind", "Oclgrind", "/usr/lib/oclgrind/liboclgrind-rt-icd.so"};
    case Driver::IntelCpu: return {"intel", "Intel(R) OpenCL", intelCpuPrefix() + "/lib/intel-ocl-cpu/libintelocl.so"};
  }
  throw std::logic_error("unknown driver");
}

std::string writeIcdFile(const std::string& folder, Driver driver) {
  const DriverInfo info = describe(driver);
  std::string path = folder + "/" + info.name + ".icd";
  writeFile(path, info.library + "\n");
  return path;
}

}  // namespace

std::string intelCpuPrefix() { return buildPath("peers/intel"); }

std::string backendName() {
  const char* name = std::getenv("CL2CM_BACKEND");
  return name ? name : "cpu";
}

void usePrivateCaches() {
  if (!std::getenv("CL2CM_CACHE_DIR")) setenv("CL2CM_CACHE_DIR", makeScratchFolder().c_str(), 0);
  setenv("POCL_CACHE_DIR", buildPath("tests/pocl-cache").c_str(), 0);
}

std::string icdFile(Driver driver) {
  usePrivateCaches();
  return writeIcdFile(makeScratchFolder(), driver);
}

void loadDrivers(const std::vector<Driver>& drivers) {
  static std::once_flag once;
  std::call_once(once, [&] {
    usePrivateCaches();
    setenv("CL2CM_BACKEND", "cpu", 0);
    const std::string folder = makeScratchFolder();
    for (Driver driver : drivers) writeIcdFile(folder, driver);
    setenv("OCL_ICD_VENDORS", folder.c_str(), 1);
  });
}

cl_platform_id findPlatform(Driver driver) {
  loadDrivers({Driver::Cl2cm, Driver::Pocl});
  const DriverInfo info = describe(driver);
  cl_platform_id platforms[8];
  cl_uint count = 0;
  clGetPlatformIDs(std::size(platforms), platforms, &count);
  for (cl_uint i = 0; i < count; ++i) {
    char name[256] = {};
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name - 1, name, nullptr);
    if (std::string(name).starts_with(info.platformName)) return platforms[i];
  }
  throw std::runtime_error("the OpenCL loader shows no platform of " + info.library);
}

}  // namespace cl2cm::test
