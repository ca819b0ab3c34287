// Repeats a captured launch through the public OpenCL API.
#pragma once

#include <CL/cl.h>

#include <map>
#include <memory>
#include <string>

#include "common/contract/variables_access.h"
#include "tools/replay_case/launch_case.h"

namespace cl2cm::diff {

class CaseRunner {
 public:
  // Throws std::runtime_error when there is no device.
  explicit CaseRunner(std::string scratchDirectory);

  const std::string& name() const { return name_; }
  // The case's memory is mapped privately. `results` receives the blocks that change.
  Outcome run(const LaunchCase& launch, const SharedMemory& results);

 private:
  using Program = std::shared_ptr<_cl_program>;
  struct Build {
    Program program;
    std::string failure;
    bool hasChangedVariables = false;
  };

  bool isOurs() const { return name_.starts_with("cl2cm,"); }
  cl_program programFor(const LaunchCase& launch);
  void requireFeatures(const LaunchCase& launch) const;
  template <typename T>
  T query(cl_device_info name) const {
    T value{};
    clGetDeviceInfo(device_, name, sizeof value, &value, nullptr);
    return value;
  }
  Program fromSource(const std::string& source) const;
  Program build(const BuildRequest& request, const std::string& key);
  bool has(const char* extension) const { return extensions_.find(extension) != std::string::npos; }
  bool wantsVersion3For2() const;
  std::string missingExtension(const BuildRequest& request) const;
  void checkBuild(cl_int status, cl_program program, const std::string& options) const;
  Outcome execute(const LaunchCase& launch, const SharedMemory& results);

  std::string scratchDirectory_;
  std::string startDirectory_ = support::currentDirectory();
  std::string name_;
  cl_device_id device_ = nullptr;
  GetVariables* getVariables_ = nullptr;
  std::string extensions_;
  std::shared_ptr<_cl_context> context_;
  std::shared_ptr<_cl_command_queue> queue_;
  std::map<std::string, Build> builds_;
};

}  // namespace cl2cm::diff
