// Builds a report from judged launches.
#pragma once

#include "tools/diff/report.h"

namespace cl2cm::diff {

struct RecorderOptions {
  uint64_t keep = 3;  // findings per kernel and verdict
  std::string saveDirectory;
  bool exhibits = false;
};

class Recorder {
 public:
  Recorder(Report& report, RecorderOptions options) : report_(report), options_(std::move(options)) {}

  void record(const SavedCase& saved, const Outcome& actual, Finding finding);

 private:
  void exhibit(const SavedCase& saved, const Outcome& actual, const Finding& finding, KernelReport& kernel);
  std::string save(const SavedCase& saved);

  Report& report_;
  RecorderOptions options_;
  std::map<std::string, std::shared_ptr<const BuildRequest>> programs_;  // by hash
};

// Fills in each exhibit's CM: the edited file if the directory has one, or else the translation or why there is none.
void addCmText(Report& report, const std::string& overrideDirectory);

}  // namespace cl2cm::diff
