#include "common/contract/cm_source.h"

#include <filesystem>
#include <set>

#include "common/contract/gpu_target.h"
#include "common/system/files.h"
#include "common/system/hash.h"
#include "common/system/installation.h"

namespace cl2cm {

using support::ToolchainError;

bool CmSource::keepsDenormals() const {
  const size_t begin = text.find("_GENX_FLOAT_CONTROL_(");
  return begin != std::string::npos && text.find("CM_DENORM_ALLOW", begin) < text.find(')', begin);
}

CmSource readCmSource(std::string name, std::string text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  CmSource source{std::move(name), std::move(text), {}};
  try {
    source.contracts = parseCmContracts(source.text);
  } catch (const CmContractError& error) {
    throw ToolchainError(source.name + ": " + error.what());
  }
  if (source.contracts.empty()) {
    throw ToolchainError(source.name + " has no launch contract; keep the comment that `cl2cm translate` puts first");
  }
  return source;
}

std::string cmHeaderDirectory() {
  const std::string directory = support::installedPath("include/cl2cm");
  if (!support::fileExists(directory + "/cm/cm.h")) {
    throw ToolchainError(directory + "/cm/cm.h is missing; install the cl2cm-compiler package");
  }
  return directory;
}

std::string cmToolchainIdentity(TargetKind kind) {
  std::set<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(cmHeaderDirectory())) paths.insert(entry);
  std::string headers;
  for (const std::filesystem::path& path : paths) headers += support::readFile(path).value_or("");
  const CmTools tools;
  if (kind == TargetKind::GpuBinary)
    return support::hashHex(
        {headers, toolIdentity(tools.ocloc), toolIdentity(tools.cmc), toolIdentity(oclocFor(*findGpuTarget("dg2")))});
  return support::hashHex({headers, toolIdentity(tools.hostCompiler)});
}

}  // namespace cl2cm
