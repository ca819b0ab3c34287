// What the user, or the contract of edited CM, says of a kernel's inputs.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "common/contract/cm_contract.h"
#include "common/contract/kernel_signature.h"
#include "common/survey/survey_protocol.h"
#include "tools/check/contents.h"

namespace cl2cm::check {

using Extent = std::array<uint64_t, 3>;

struct GivenArgument {
  std::optional<std::string> value;  // the bytes of a scalar, vector or struct
  std::optional<DataFile> file;
  std::optional<Filling> filling;
  std::optional<uint64_t> count;  // a buffer's elements, or a local argument's bytes
  std::optional<Extent> extent;
  uint32_t channelOrder = 0;
  uint32_t channelType = 0;
  uint32_t sampler = 0;
};

struct Given {
  std::vector<GivenArgument> args;
  std::vector<uint64_t> globalSize;
  std::vector<uint64_t> localSize;
  uint64_t seed = 1;
};

// Takes the part of `--arg NAME=TEXT` after the sign. Throws std::runtime_error, which says what the argument takes.
void parseArgument(const std::string& text, const KernelSignature& kernel, size_t index,
                   const survey::KernelTraits& traits, GivenArgument& given);
// Fills in what is still open.
void assumeContract(const CmContract& contract, const KernelSignature& kernel, Given& given);
// For example "--arg n=NUMBER".
std::string argumentUsage(const ArgInfo& arg);

}  // namespace cl2cm::check
