#include "translator/gpu/tools.h"

#include <glob.h>
#include <sys/stat.h>

#include <system_error>

#include "common/system/files.h"
#include "common/system/hash.h"
#include "common/system/installation.h"
#include "common/system/settings.h"

namespace cl2cm::toolchain {
namespace {

constexpr uint64_t kDefaultTimeLimitSeconds = 300;
constexpr size_t kMaxLogBytes = 16 << 10;

std::string stringLiteral(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += c == '\n' || c == '\r' ? ' ' : c;
  }
  return result + "\"";
}

std::string parameterCheck(const CmContract& contract) {
  std::string codes;
  std::string expected;
  for (const CmParam& param : contract.params) {
    const char* separator = codes.empty() ? "" : ", ";
    codes += separator + (param.isSurface() ? "cm_detail::kSurfaceParameter" : std::to_string(param.size));
    expected += separator + (param.isSurface() ? "SurfaceIndex " : std::to_string(param.size) + "-byte ") + param.name;
  }
  return "static_assert(__is_same(decltype(cm_detail::parametersOf(::" + contract.kernel +
         ")), cm_detail::Parameters<" + codes + ">*),\n" +
         stringLiteral("the parameters of " + contract.kernel + " do not fit its contract, which has (" + expected +
                       ")") +
         ");\n";
}

}  // namespace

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

bool keepsDenormals(std::string_view text) {
  const size_t begin = text.find("_GENX_FLOAT_CONTROL_(");
  if (begin == std::string_view::npos) return false;
  return text.substr(begin, text.find(')', begin) - begin).find("CM_DENORM_ALLOW") != std::string_view::npos;
}

std::string checkedText(const CmSource& source) {
  std::string text = "#line 1 " + stringLiteral(source.name) + "\n" + source.text + "\n\n#line 1 \"contract\"\n";
  for (const CmContract& contract : source.contracts) text += parameterCheck(contract);
  return text;
}

std::string headerDirectory() {
  const std::string directory = support::installedPath("include/cl2cm");
  if (!support::fileExists(directory + "/cm/cm.h")) {
    throw ToolchainError(directory + "/cm/cm.h is missing; install the cl2cm-compiler package");
  }
  return directory;
}

std::string headerIdentity() {
  std::string pattern;
  for (const char c : headerDirectory()) pattern += c == '/' ? std::string("/") : std::string{'\\', c};
  glob_t found{};
  glob((pattern + "/cm/*.h").c_str(), 0, nullptr, &found);
  std::string all;
  for (size_t i = 0; i < found.gl_pathc; ++i) all += support::readFile(found.gl_pathv[i]).value_or("");
  globfree(&found);
  return support::hashHex({all});
}

std::optional<std::string> findTool(const Tool& tool) {
  for (const std::string& name : tool.names) {
    if (std::optional<std::string> path = support::findProgram(name)) return path;
  }
  return std::nullopt;
}

std::string requireTool(const Tool& tool) {
  if (std::optional<std::string> path = findTool(tool)) return *path;
  throw ToolchainError(tool.names[0] + " is not on PATH; install the package " + tool.package);
}

std::string toolIdentity(const Tool& tool) {
  const std::string path = findTool(tool).value_or("");
  struct stat status{};
  stat(path.c_str(), &status);
  return path + " " + std::to_string(status.st_size) + " " + std::to_string(status.st_mtime);
}

support::ProcessResult runTool(const std::vector<std::string>& argv, support::ProcessOptions options) {
  const uint64_t seconds = support::numericSetting(support::Setting::CmTimeLimit).value_or(kDefaultTimeLimitSeconds);
  options.timeLimit = std::chrono::seconds(seconds);
  // These would reach into the tools from a host that runs under a sanitizer or another driver.
  options.environment.insert(options.environment.end(), {"LD_PRELOAD", "CPATH", "CPLUS_INCLUDE_PATH"});
  // A tool that is killed cannot remove its own temporary files.
  if (!options.workingDirectory.empty()) options.environment.push_back("TMPDIR=.");
  support::ProcessResult result;
  try {
    result = support::runProcess(argv, options);
  } catch (const std::system_error& error) {
    throw ToolchainError(error.what());
  }
  if (result.timedOut) {
    throw ToolchainError(argv[0] + " did not finish in " + std::to_string(seconds) + " s; raise " +
                         support::settingName(support::Setting::CmTimeLimit) + ", or make the kernel smaller");
  }
  if (result.signal != 0) {
    throw ToolchainError(argv[0] + " crashed: it " + result.describe() +
                         "; try another release of it, or report the kernel\n" +
                         (result.errors + result.output).substr(0, kMaxLogBytes));
  }
  return result;
}

support::ProcessResult runToolChecked(const std::vector<std::string>& argv, const support::ProcessOptions& options) {
  support::ProcessResult result = runTool(argv, options);
  // A host that reaps its children hides the status. A missing product then shows the failure.
  if (result.exitCode > 0 || (result.exitCode < 0 && !result.errors.empty())) {
    throw ToolchainError((result.errors + result.output).substr(0, kMaxLogBytes) + argv[0] + " " + result.describe());
  }
  return result;
}

std::string readProduct(const std::string& path) {
  std::optional<std::string> bytes = support::readFile(path);
  if (!bytes || bytes->empty()) throw ToolchainError("the compiler reported success but did not write " + path);
  return std::move(*bytes);
}

}  // namespace cl2cm::toolchain
