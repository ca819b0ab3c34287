// `cl2cm check`.
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "common/contract/build_options.h"
#include "common/contract/compiler_client.h"
#include "common/contract/kernel_dump.h"
#include "common/contract/reuse.h"
#include "common/contract/source_text.h"
#include "common/system/settings.h"
#include "tools/check/checker.h"
#include "tools/cli/comparison_setup.h"

namespace cl2cm::cli {
namespace {

std::string readText(const std::string& path) {
  const std::optional<std::string> bytes = support::readFile(path);
  if (!bytes) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  return normalizeSource(*bytes);
}

// The compiler takes the source as a host's string, which has this name.
void nameFile(std::string& text, const std::string& file) {
  constexpr std::string_view kAnonymous = "program.cl:";
  for (size_t at = 0; (at = text.find(kAnonymous, at)) != std::string::npos; at += file.size() + 1) {
    text.replace(at, kAnonymous.size() - 1, file);
  }
}

BuildRequest readProgram(const CheckOptions& options) {
  std::vector<std::string> words;
  for (size_t i = 0; i < options.buildOptions.size(); ++i) {
    std::string word = options.buildOptions[i];
    if (word == "-I" && i + 1 < options.buildOptions.size()) word += options.buildOptions[++i];
    if (word.starts_with("-I")) word = "-I" + support::absolutePath(word.substr(2));
    words.push_back(word);
  }
  return {{{readText(options.file), joinOptions(words), {}, std::filesystem::absolute(options.file).parent_path()}}};
}

// The file of --cm, offered to the runtime as the edited CM of one kernel at a time.
class EditedCm {
 public:
  explicit EditedCm(const std::string& path) : path_(path) {
    // A dump names the program that it came from, but here the user does.
    text_ = withoutOrigin(readText(path));
    try {
      contracts_ = parseCmContracts(text_);
    } catch (const CmContractError& error) {
      throw std::runtime_error(path + ": " + error.what());
    }
    if (contracts_.empty())
      throw std::runtime_error(path + " has no launch contract; start from the output of translate");
  }

  // A kernel that is named as a word of CM has an underscore after its name there.
  const CmContract* contractFor(const std::string& kernel) const {
    for (const std::string& name : {kernel, kernel + "_"}) {
      const auto found = std::ranges::find(contracts_, name, &CmContract::kernel);
      if (found != contracts_.end()) return &*found;
    }
    return nullptr;
  }

  // Under that name the runtime must use the file, or fail.
  void offerAs(const std::string& kernel) {
    if (!offered_.empty()) unlink(offered_.c_str());
    offered_ = directory_.file(kernel + ".cpp");
    support::writeFileAtomically(offered_, text_);
  }

  const std::string& path() const { return path_; }
  const std::string& directory() const { return directory_.path(); }

 private:
  std::string path_;
  std::string text_;
  std::vector<CmContract> contracts_;
  support::TempDirectory directory_;
  std::string offered_;
};

std::vector<KernelSignature> chooseKernels(const CheckOptions& options, std::vector<KernelSignature> kernels,
                                           const EditedCm* cm) {
  const diff::LaunchFilter& filter = options.comparison.diff.filter;
  for (const std::string& pattern : filter.kernels) {
    const auto matches = [&](const KernelSignature& kernel) {
      return diff::LaunchFilter{{pattern}}.selects(kernel.name);
    };
    if (std::ranges::none_of(kernels, matches)) throw std::runtime_error(options.file + " has no kernel " + pattern);
  }
  std::erase_if(kernels, [&](const KernelSignature& kernel) {
    if (!filter.selects(kernel.name)) return true;
    if (!cm || cm->contractFor(kernel.name)) return false;
    if (filter.kernels.empty()) return true;
    throw std::runtime_error(cm->path() + " has no contract for " + kernel.name);
  });
  if (kernels.empty())
    throw std::runtime_error(options.file + " has no kernel" + (cm ? " that " + cm->path() + " has" : ""));
  for (const std::string& text : options.arguments) {
    const std::string name = text.substr(0, text.find('='));
    if (name == text) throw std::runtime_error("--arg takes NAME=VALUE, and got " + text);
    if (std::ranges::none_of(kernels, [&](const KernelSignature& kernel) {
          return std::ranges::count(kernel.args, name, &ArgInfo::name);
        })) {
      throw std::runtime_error("no kernel that is checked has an argument " + name);
    }
  }
  return kernels;
}

check::Given readGiven(const CheckOptions& options, const KernelSignature& kernel, const survey::KernelTraits& traits) {
  check::Given given{std::vector<check::GivenArgument>(kernel.args.size()), options.globalSize, options.localSize,
                     options.seed};
  for (const std::string& text : options.arguments) {
    const size_t equals = text.find('=');
    const size_t index = std::ranges::find(kernel.args, text.substr(0, equals), &ArgInfo::name) - kernel.args.begin();
    if (index < kernel.args.size())
      check::parseArgument(text.substr(equals + 1), kernel, index, traits, given.args[index]);
  }
  return given;
}

int checkFile(const CheckOptions& options) {
  ComparisonOptions comparison = options.comparison;
  comparison.diff.recorder = prepareOutputs(comparison);
  const BuildRequest request = readProgram(options);
  BuildResult built = CompilerClient().build(request);
  nameFile(built.log, options.file);
  support::writeAll(STDERR_FILENO, built.log);
  if (built.status != BuildStatus::Success) return kCouldNotCompare;

  const std::unique_ptr<EditedCm> cm = options.cm.empty() ? nullptr : std::make_unique<EditedCm>(options.cm);
  const std::vector<KernelSignature> kernels = chooseKernels(options, built.kernels, cm.get());
  RuntimeOptions& runtime = comparison.runtime;
  if (cm) runtime.override = cm->directory();
  comparison.diff.runsEditedCm = !overrideDirectory(comparison).empty();
  // Under `auto` a kernel may end up on the CPU, and edited CM would then pass unseen.
  if (runtime.backend.empty() || runtime.backend == "auto")
    runtime.backend = comparison.diff.runsEditedCm ? "cm-emu" : "cpu";
  if (cm && runtime.backend == "cpu")
    throw std::runtime_error("edited CM does not run on the cpu back end; use cm-emu, sim or cm");

  diff::Report report{.command = {"cl2cm", "check", options.file},
                      .tolerance = comparison.diff.tolerance.applyTo({}),
                      .whyNoLaunch = "no kernel ran"};
  const diff::References references = startReferences(comparison, report);
  diff::Worker subject({.choice = runtime.backend,
                        .label = "cl2cm",
                        .environment = runtimeEnvironment(runtime),
                        .timeLimit = references[0]->options().timeLimit,
                        .showErrors = true});
  check::Checker checker(selfContained(request, built), subject, references, report, comparison.diff);
  for (const KernelSignature& kernel : kernels) {
    try {
      const survey::KernelTraits traits = checker.traitsOf(kernel);
      check::Given given = readGiven(options, kernel, traits);
      if (kernel.hostArgCount() < kernel.args.size())
        given.args.back().value.emplace(built.variables.bytes).resize(built.variables.size);
      if (cm) {
        check::assumeContract(*cm->contractFor(kernel.name), kernel, given);
        cm->offerAs(kernel.name);
      }
      checker.check(kernel, traits, given);
    } catch (const std::runtime_error& error) {
      report.addProblem("cannot check " + kernel.name + ": " + error.what());
    }
  }
  for (const KernelSignature& kernel : kernels) {
    if (cm) support::writeFileAtomically(cm->directory() + "/" + kernel.name + ".cpp", readText(cm->path()));
  }
  for (std::string& problem : report.problems) nameFile(problem, options.file);
  for (auto& [key, kernel] : report.kernels) {
    for (std::string& note : kernel.notes) nameFile(note, options.file);
    // The times of such small launches say nothing.
    kernel.nanoseconds = kernel.referenceNanoseconds = 0;
  }
  publish(report, comparison, STDOUT_FILENO);
  return report.exitStatus();
}

}  // namespace

Exit checkKernels(const CheckOptions& options) {
  try {
    return {checkFile(options)};
  } catch (const std::exception& error) {
    support::warn(error.what());
    return {kCouldNotCompare};
  }
}

}  // namespace cl2cm::cli
