// The part of `cl2cm doctor --full` that runs kernels.
#pragma once

#include <string>

namespace cl2cm::cli {

struct Checkup {
  std::string text;
  bool passed = true;
};

// Checks and times the kernels on a back end, beside the vendor's OpenCL driver. The back end cpu gives the right
// results.
Checkup checkUp(const std::string& backend);

}  // namespace cl2cm::cli
