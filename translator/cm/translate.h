// From SIMD IR to CM source with its launch contract.
#pragma once

#include <string>
#include <vector>

#include "common/contract/cm_contract.h"
#include "translator/passes/kernel.h"

namespace cl2cm::cm {

struct KernelSummary {
  KernelSignature signature;
  CmContract contract;
  std::vector<std::string> files;       // that the remarks' locations refer to
  std::vector<passes::Remark> remarks;  // the vectoriser's, then those on how memory is reached in CM
  unsigned gangCols = 1;
  unsigned gangRows = 1;
  devices::Device device;
  unsigned peakBytes = 0;  // an estimate of the registers that the busiest function keeps live
};

struct Translation {
  std::string text;
  std::vector<KernelSummary> kernels;
};

// One CM file for kernels that were lowered for an Intel GPU. Throws ir::CompileError for what CM cannot hold.
Translation translate(std::vector<passes::SimdKernel> kernels, bool flushesDenormals);

}  // namespace cl2cm::cm
