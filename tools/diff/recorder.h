// Builds a report from judged launches.
#pragma once

#include <atomic>

#include "tools/diff/report.h"

namespace cl2cm::diff {

struct RecorderOptions {
  uint64_t keep = 3;  // findings per kernel and verdict
  std::string saveDirectory;
  bool exhibits = false;
  const std::atomic<bool>* interrupted = nullptr;  // ends the saving of a case
};

class Recorder {
 public:
  Recorder(Report& report, RecorderOptions options) : report_(report), options_(std::move(options)) {}

  void record(const SavedCase& saved, const Outcome& actual, Finding finding);
  // Adds the kernel if it is new.
  KernelReport& kernelOf(const LaunchCase& launch);

 private:
  static void exhibit(const SavedCase& saved, const Outcome& actual, const Finding& finding, KernelReport& kernel);
  std::string save(const SavedCase& saved);

  Report& report_;
  RecorderOptions options_;
  std::map<std::string, size_t> programNumbers_;  // by id
};

// Fills in each exhibit's CM: the edited file if the directory has one, or else the translation or why there is none.
void addCmText(Report& report, const std::string& overrideDirectory);

}  // namespace cl2cm::diff
