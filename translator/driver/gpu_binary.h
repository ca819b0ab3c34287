// cl2cm compile for a GPU.
#pragma once

#include <string>
#include <vector>

#include "translator/driver/launch_options.h"

namespace cl2cm::driver {

struct GpuRequest {
  std::string path;  // CM if it ends in .cpp, and OpenCL C otherwise
  std::string source;
  std::string target;
  std::string output;
  std::vector<std::string> buildOptions;
  std::string joinedOptions;  // the same, as clBuildProgram takes them
};

// Writes the CISA container or zebin and prints a report. Returns the exit status, or throws InputError.
int compileGpuBinary(const GpuRequest& request, const LaunchOptions& launch);

}  // namespace cl2cm::driver
