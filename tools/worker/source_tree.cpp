#include "tools/worker/source_tree.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "common/contract/build_options.h"
#include "common/contract/source_text.h"
#include "common/contract/spirv_module.h"
#include "common/system/files.h"

namespace cl2cm::diff {
namespace {

namespace fs = std::filesystem;

// The specification's options that can change a result.
constexpr std::string_view kPassedOn[] = {"-cl-single-precision-constant",
                                          "-cl-denorms-are-zero",
                                          "-cl-fp32-correctly-rounded-divide-sqrt",
                                          "-cl-mad-enable",
                                          "-cl-no-signed-zeros",
                                          "-cl-unsafe-math-optimizations",
                                          "-cl-finite-math-only",
                                          "-cl-fast-relaxed-math"};

// cl2cm only warns about these, as older compilers do.
constexpr const char* kLeniency = R"(#ifdef __clang__
#pragma clang diagnostic ignored "-Wincompatible-pointer-types"
#pragma clang diagnostic ignored "-Wint-conversion"
#pragma clang diagnostic ignored "-Wimplicit-int"
#endif
)";

// No number of ".." leads out of `root`.
fs::path below(const fs::path& root, const fs::path& path) {
  return root / ("/" / path).lexically_normal().relative_path();
}

// The text with each #include of a saved file by its absolute path turned to the copy.
std::string portableText(const std::string& bytes, const std::vector<SourceFile>& headers) {
  std::string text = normalizeSource(bytes);
  for (size_t at = text.find("include"); at != std::string::npos; at = text.find("include", at + 1)) {
    const size_t open = text.find_first_not_of(" \t", at + std::string_view("include").size());
    if (open == std::string::npos || (text[open] != '"' && text[open] != '<') || text[open + 1] != '/') continue;
    const fs::path name = text.substr(open + 1, text.find_first_of("\">\n", open + 1) - open - 1);
    const auto isThatFile = [&](const SourceFile& file) { return below("", file.name) == below("", name); };
    if (std::ranges::any_of(headers, isThatFile)) text.insert(open + 1, "saved-files");
  }
  return text;
}

std::string macroLines(const std::vector<std::string>& arguments) {
  std::string lines;
  for (size_t i = 0; i + 1 < arguments.size(); ++i) {
    const std::string& flag = arguments[i];
    if (flag != "-D" && flag != "-U" && flag != "-I") continue;
    std::string text = arguments[++i];
    if (flag == "-I") continue;
    text = text.substr(0, text.find_first_of("\r\n"));
    lines += "#undef " + text.substr(0, text.find_first_of("(= ")) + "\n";
    if (flag == "-U") continue;
    const size_t equals = text.find('=');
    // The comment keeps a last backslash from joining the next line.
    lines += "#define " + (equals == std::string::npos ? text + " 1" : text.replace(equals, 1, " ")) + " /**/\n";
  }
  return lines;
}

class SearchPath {
 public:
  explicit SearchPath(fs::path root) : root_(std::move(root)) {}

  void add(const fs::path& directory) {
    std::error_code ignored;
    if (!fs::is_directory(directory, ignored) || !known_.insert(directory).second) return;
    const std::string name = "include" + std::to_string(known_.size());
    fs::create_directory_symlink(directory, root_ / name);
    options += " -I " + name;
  }

  std::string options;

 private:
  fs::path root_;
  std::set<fs::path> known_;
};

}  // namespace

SourceUnit withoutLostDirectory(SourceUnit unit, const std::string& standIn) {
  if (access(unit.workingDirectory.c_str(), X_OK) == 0) return unit;
  const fs::path lost = std::exchange(unit.workingDirectory, standIn);
  std::vector<std::string> directories = parseBuildOptions(unit.options).includeDirectories;
  directories.insert(directories.begin(), "");
  for (const std::string& directory : directories)
    unit.options += " " + joinOptions({"-I" + ("/" / lost / directory).string()});
  return unit;
}

SourceUnit makePortable(const SourceUnit& unit, const DeviceFeatures& features, bool wantsVersion3For2,
                        const std::string& root) {
  const BuildOptions options = parseBuildOptions(unit.options);
  const fs::path saved = fs::path(root) / "saved-files";
  const fs::path named = fs::path(root) / "named-files";
  fs::remove_all(root);
  fs::create_directories(root);
  for (const SourceFile& file : unit.headers) {
    const fs::path path = below(file.name.starts_with('/') ? saved : named, file.name);
    fs::create_directories(path.parent_path());
    support::writeFileAtomically(path, portableText(file.text, unit.headers));
  }

  std::vector<fs::path> directories{unit.workingDirectory};
  for (const std::string& directory : options.includeDirectories) directories.push_back(directories[0] / directory);
  SearchPath search(root);
  search.add(named);
  if (fs::exists(saved)) {
    for (const fs::path& directory : directories) {
      fs::create_directories(below(saved, directory));
      search.add(below(saved, directory));
    }
    search.options += " -I .";
  }
  for (const fs::path& directory : directories) search.add(directory);
  for (const SourceFile& file : unit.headers) {
    if (file.name.starts_with('/')) search.add(fs::path(file.name).parent_path());
  }

  SourceUnit portable{.source = kLeniency, .options = "-w" + search.options, .workingDirectory = root};
  // CL1.0 is no value that the specification gives this option.
  std::string standard = options.standard == "CL1.0" ? "CL1.1" : options.standard;
  if (standard == "CL2.0" && wantsVersion3For2) standard = "CL3.0";
  portable.options += " -cl-std=" + standard;
  for (const std::string& word : splitOptions(unit.options)) {
    if (std::ranges::count(kPassedOn, word) != 0) portable.options += " " + word;
  }
  if (isSpirv(unit.source)) return {unit.source, portable.options.substr(portable.options.find(" -cl-std")), {}, root};
  if (!features.doubles) {
    portable.source += "#undef cl_khr_fp64\n#undef __opencl_c_fp64\n";
    portable.options += " -cl-single-precision-constant";
  }
  portable.source +=
      macroLines(options.clangArguments) + "#line 1 \"program.cl\"\n" + portableText(unit.source, unit.headers);
  return portable;
}

}  // namespace cl2cm::diff
