// Repeats a captured launch through the public OpenCL API.
#pragma once

#include <CL/cl.h>

#include <map>
#include <memory>
#include <string>

#include "common/replay_case/launch_case.h"

namespace cl2cm::diff {

class CaseRunner {
 public:
  // Throws std::runtime_error when there is no device.
  explicit CaseRunner(std::string scratchDirectory);

  const std::string& name() const { return name_; }
  Outcome run(const LaunchCase& launch);

 private:
  using Program = std::shared_ptr<_cl_program>;
  struct Build {
    Program program;
    std::string failure;
  };

  cl_program programFor(const BuildRequest& request);
  Program build(const BuildRequest& request, const std::string& key);
  void checkBuild(cl_int status, cl_program program) const;
  Outcome execute(const LaunchCase& launch);

  std::string scratchDirectory_;
  std::string name_;
  cl_device_id device_ = nullptr;
  std::shared_ptr<_cl_context> context_;
  std::shared_ptr<_cl_command_queue> queue_;
  std::map<std::string, Build> builds_;
};

}  // namespace cl2cm::diff
