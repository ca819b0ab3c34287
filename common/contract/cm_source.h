// A file of CM, and the tools that turn it into code.
#pragma once

#include <string>
#include <vector>

#include "common/contract/cm_contract.h"
#include "common/contract/compiler_protocol.h"
#include "common/system/tool.h"

namespace cl2cm {

struct CmSource {
  std::string name;  // for diagnostics
  std::string text;
  std::vector<CmContract> contracts;

  // Whether the text asks for denormals through _GENX_FLOAT_CONTROL_.
  bool keepsDenormals() const;
};

// Throws support::ToolchainError unless the text has at least one contract, and all are well formed.
CmSource readCmSource(std::string name, std::string text);

struct CmTools {
  support::Tool ocloc{{"ocloc"}, "intel-opencl-icd"};
  support::Tool cmc{{"cmc"}, "intel-cm-compiler"};
  support::Tool hostCompiler{{"clang++-22", "clang++"}, "clang-22"};  // for the emulators
};

// The directory that holds our cm/cm.h. Throws support::ToolchainError if that is not installed.
std::string cmHeaderDirectory();

// Changes whenever the headers or the tools do that make this kind of code.
std::string cmToolchainIdentity(TargetKind kind);

}  // namespace cl2cm
