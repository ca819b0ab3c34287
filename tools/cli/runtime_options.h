// How a child process is made to use this installation's runtime.
#pragma once

#include <string>
#include <vector>

namespace cl2cm::cli {

inline const std::vector<std::string> kBackends{"auto", "cpu", "cm", "level-zero", "cm-emu", "intel-emu", "sim"};

// What is empty here is left to the CL2CM_* variables.
struct RuntimeOptions {
  std::string backend;
  std::string gpu;
  std::string dump;
  std::string override;
  std::vector<std::string> libraries;
};

// Changes to the environment under which the ICD loader shows cl2cm alone. Throws for a path that cannot be used.
std::vector<std::string> runtimeEnvironment(const RuntimeOptions& options, const std::string& sessionDirectory = "");

// Throws if the file could not be written, so that a long run does not end in that error.
void checkWritable(const std::string& path);

}  // namespace cl2cm::cli
