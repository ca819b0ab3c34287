// From SIMD IR to CM source with its launch contract.
#pragma once

#include <string>
#include <vector>

#include "common/contract/cm_contract.h"
#include "translator/cm/lowered.h"

namespace cl2cm::cm {

struct TranslateOptions {
  bool flushesDenormals = false;
  bool splitsRanges = true;  // a host may start a range in several thread spaces, which costs a parameter a dimension
  bool standalone = false;   // the file holds its helpers
};

// An access to a surface or to SLM on a kernel's main path.
struct AccessSummary {
  enum class Kind : uint8_t { Block, Scattered, Scalar };
  Kind kind = Kind::Block;
  ir::Location location;
};

struct KernelSummary {
  KernelSignature signature;
  CmContract contract;
  std::vector<std::string> files;  // that the locations refer to
  std::vector<passes::Remark> remarks;
  std::vector<AccessSummary> accesses;
  analysis::GangShape gang;
  LockStep lockStep = LockStep::Unneeded;
  unsigned dimensions = 1;  // of the range, as far as the kernel looks
  devices::Device device;
  unsigned peakBytes = 0;  // an estimate of the registers that the busiest function keeps live
};

struct Translation {
  std::string text;
  std::vector<ir::Location> origins;  // of each line of the text
  std::vector<KernelSummary> kernels;
};

// One CM file for these kernels. Throws ir::CompileError for what CM cannot hold.
Translation translate(std::vector<LoweredKernel> lowered, const TranslateOptions& options);

}  // namespace cl2cm::cm
