// Checks one kernel after another, with inputs of its own making.
#pragma once

#include "tools/check/given_arguments.h"
#include "tools/diff/launch_server.h"

namespace cl2cm::check {

class Checker {
 public:
  // `subject` runs the back end under test.
  Checker(BuildRequest program, diff::Worker& subject, const diff::References& references, diff::Report& report,
          diff::DiffOptions options);

  // These throw std::runtime_error.
  survey::KernelTraits traitsOf(const KernelSignature& kernel);
  void check(const KernelSignature& kernel, const survey::KernelTraits& traits, const Given& given);

 private:
  survey::Answer ask(survey::Question question, const std::string& kernel, survey::Inquiry request = {});
  void excuseRounding(const diff::SavedCase& saved, const diff::Outcome& actual, diff::Finding& finding);
  std::string describeCoverage(const std::vector<diff::LaunchCase>& launches);

  std::shared_ptr<const BuildRequest> program_;
  diff::Worker& subject_;
  diff::Report& report_;
  diff::DiffOptions options_;
  diff::Judge judge_;
  diff::Recorder recorder_;
  helpers::Surveyor surveyor_;
  uint64_t launches_ = 0;
};

}  // namespace cl2cm::check
