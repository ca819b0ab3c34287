// Chooses the OpenCL implementations that the real ICD loader shows to a test.
#pragma once

#include <CL/cl.h>

#include <string>
#include <vector>

namespace cl2cm::test {

enum class Driver { Cl2cm, Pocl, Oclgrind, IntelCpu };

// Where `bench/run.py --install-peers` puts Intel's CPU runtime, which is optional.
std::string intelCpuPrefix();

// The back end of this process: CL2CM_BACKEND, or "cpu" without it. To test another one, run the program again with
// cl2cm_test_on_backend, or set the variable before the first OpenCL call.
std::string backendName();

// Points cl2cm at an empty kernel cache, unless CL2CM_CACHE_DIR is set, and POCL at one in the build tree.
void usePrivateCaches();

// The path of an .icd file that names this driver alone, for a child's OCL_ICD_VENDORS.
std::string icdFile(Driver driver);

// The loader reads its list once, so only the first call counts. Without one, it gets cl2cm and POCL.
void loadDrivers(const std::vector<Driver>& drivers);

// Throws if the driver is not loaded.
cl_platform_id findPlatform(Driver driver);

}  // namespace cl2cm::test
