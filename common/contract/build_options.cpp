#include "common/contract/build_options.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace cl2cm {
namespace {

constexpr std::string_view kPassedToClang[] = {
    "-w", "-Werror", "-cl-single-precision-constant", "-cl-fast-relaxed-math", "-cl-finite-math-only",
};

// These permit something that we do not need, or ask for what we always do.
constexpr std::string_view kWithoutEffect[] = {
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-no-signed-zeroes",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-cl-unsafe-math-optimizations",
    "-g",
    "-O0",
    "-O1",
    "-O2",
    "-O3",
};

// The maths options only permit shortcuts, which the linker need not take.
constexpr std::string_view kForLinking[] = {
    "-cl-denorms-are-zero", "-cl-no-signed-zeros",   "-cl-no-signed-zeroes", "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only", "-cl-fast-relaxed-math", "-cl-no-subgroup-ifp",  "-cl-kernel-arg-info"};

constexpr std::string_view kLeavingTheCodeAlone[] = {"-w", "-Werror", "-cl-kernel-arg-info"};

// Hints to other compilers, which hosts pass without asking whose device it is.
constexpr std::string_view kVendorPrefixes[] = {"-cl-nv-", "-cl-intel-", "-cl-arm-", "-fno-bin-", "-fbin-"};

bool isSpace(char c) { return c == '\0' || std::isspace(static_cast<unsigned char>(c)) != 0; }

bool isOneOf(const auto& list, std::string_view word) { return std::ranges::count(list, word) != 0; }

// The position of the parenthesis that closes the one at `open`, unless another option starts first.
size_t closingParenthesis(std::string_view text, size_t open) {
  int depth = 0;
  for (size_t i = open; i < text.size(); ++i) {
    if (text[i] == '(') ++depth;
    if (text[i] == ')' && --depth == 0) return i;
    if (isSpace(text[i]) && (text.substr(i + 1, 2) == "-D" || text.substr(i + 1, 4) == "-cl-")) break;
  }
  return std::string_view::npos;
}

// Appends what stands between the quote at `open` and its partner. Returns the partner's position.
size_t appendQuoted(std::string_view text, size_t open, std::string& word) {
  std::string inner;
  for (size_t i = open + 1; i < text.size(); ++i) {
    if (text[i] == text[open]) {
      const bool isCharacter = text[open] == '\'' && (inner.size() == 1 || (inner.size() == 2 && inner[0] == '\\'));
      word += isCharacter && word.find('=') != std::string::npos ? "'" + inner + "'" : inner;
      return i;
    }
    if (text.substr(i, 2) == "\\\"") ++i;
    inner += text[i];
  }
  word += text[open];
  return open;
}

bool takesValue(std::string_view flag) { return flag == "-D" || flag == "-U" || flag == "-I"; }

void reject(BuildOptions& options, std::string why) {
  if (options.error.empty()) options.error = std::move(why);
}

bool isMacroDefinition(std::string_view text) {
  return !text.empty() && (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_');
}

void setStandard(BuildOptions& options, std::string version) {
  std::ranges::transform(version, version.begin(), [](unsigned char c) { return std::toupper(c); });
  if (!isOneOf(std::array{"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"}, version)) {
    reject(options, "unknown language version '" + version + "'; use CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0");
  }
  options.standard = version;
}

}  // namespace

std::vector<std::string> splitOptions(std::string_view text) {
  std::vector<std::string> words;
  for (size_t i = 0; i < text.size(); ++i) {
    if (isSpace(text[i])) continue;
    const bool isDefinition = text.substr(i, 2) == "-D" || (!words.empty() && words.back() == "-D");
    std::string word;
    size_t groupEnd = 0;
    for (; i < text.size() && (i < groupEnd || !isSpace(text[i])); ++i) {
      const char c = text[i];
      if (c == '(' && isDefinition && i >= groupEnd) {
        const size_t close = closingParenthesis(text, i);
        groupEnd = close == std::string_view::npos ? 0 : close;
      }
      if (c == '\\' && i + 1 < text.size() && (text[i + 1] == '"' || text[i + 1] == ' ')) {
        word += text[++i];
      } else if ((c == '"' || c == '\'') && i >= groupEnd) {
        i = appendQuoted(text, i, word);
      } else {
        word += isSpace(c) ? ' ' : c;
      }
    }
    words.push_back(std::move(word));
  }
  return words;
}

std::vector<std::string> extractBuildOptions(std::vector<std::string>& words) {
  std::vector<std::string> options;
  std::vector<std::string> others;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const bool isOption = takesValue(word.substr(0, 2)) || word.starts_with("-cl-") || isOneOf(kPassedToClang, word);
    (isOption ? options : others).push_back(word);
    if (takesValue(word) && i + 1 < words.size()) options.push_back(words[++i]);
  }
  words = std::move(others);
  return options;
}

std::string joinOptions(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) {
    if (!text.empty()) text += ' ';
    if (word.find_first_of(" \t\"'") == std::string::npos) {
      text += word;
      continue;
    }
    const size_t value = word.starts_with("-I") ? 2 : word.find('=') + 1;
    text += word.substr(0, value) + '"';
    for (const char c : word.substr(value)) text += c == '"' ? "\\\"" : std::string(1, c);
    text += '"';
  }
  return text;
}

BuildOptions parseBuildOptions(const std::vector<std::string>& words) {
  BuildOptions options;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const std::string flag = word.substr(0, 2);
    if (takesValue(flag)) {
      const std::string value = word.size() > 2 ? word.substr(2) : i + 1 < words.size() ? words[++i] : "";
      if (flag == "-I" ? value.empty() : !isMacroDefinition(value)) {
        reject(options, "'" + flag + "' must be followed by " + (flag == "-I" ? "a directory" : "a macro name"));
      }
      options.clangArguments.insert(options.clangArguments.end(), {flag, value});
      if (flag == "-I") {
        options.includeDirectories.push_back(value);
      } else {
        options.meaningful.push_back(flag + value);
      }
      continue;
    }
    if (word.empty()) continue;
    if (!isOneOf(kLeavingTheCodeAlone, word)) options.meaningful.push_back(word);
    if (word.starts_with("-cl-std=")) {
      setStandard(options, word.substr(word.find('=') + 1));
    } else if (word == "-cl-denorms-are-zero") {
      options.flushesDenormals = true;
    } else if (word == "-cl-fp32-correctly-rounded-divide-sqrt") {
      options.roundsCorrectly = true;
    } else if (word == "-cl-uniform-work-group-size") {
      options.wantsUniformGroups = true;
    } else if (word == "-cl-kernel-arg-info") {
      options.describesArguments = true;
    } else if (isOneOf(kPassedToClang, word) ||
               (flag == "-W" && word.size() > 2 && word.find(',') == std::string::npos)) {
      options.clangArguments.push_back(word);
      options.relaxedMath |= word == "-cl-fast-relaxed-math";
    } else if (std::ranges::any_of(kVendorPrefixes,
                                   [&](std::string_view prefix) { return word.starts_with(prefix); })) {
      options.warnings += "warning: ignoring '" + word + "', an option of another compiler\n";
    } else if (!isOneOf(kWithoutEffect, word)) {
      reject(options, "unknown build option '" + word + "'");
    }
  }
  return options;
}

LinkOptions parseLinkOptions(std::string_view text) {
  std::vector<std::string> words = splitOptions(text);
  const bool library = std::erase(words, "-create-library") > 0;
  if (library) std::erase(words, "-enable-link-options");
  return {std::ranges::all_of(words, [](const std::string& word) { return isOneOf(kForLinking, word); }), library};
}

bool mayFlushDenormals(const BuildRequest& request) {
  return !request.units.empty() && std::ranges::all_of(request.units, [](const SourceUnit& unit) {
    return parseBuildOptions(unit.options).flushesDenormals;
  });
}

}  // namespace cl2cm
