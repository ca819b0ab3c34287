#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>

#include "common/contract/build_options.h"
#include "common/contract/gpu_target.h"
#include "common/system/installation.h"
#include "common/system/settings.h"
#include "tools/cli/commands.h"

namespace cl2cm::cli {
namespace {

constexpr int kBadInput = 1;
constexpr int kUsage = 2;

struct CompilerCommand {
  const char* name;
  const char* description;
};

// These need Clang and LLVM, so cl2cm-compiler parses and runs them.
constexpr CompilerCommand kCompilerCommands[] = {
    {"translate", "Translate OpenCL C to CM"},
    {"compile", "Compile kernels to a CPU library or a GPU binary"},
};

Exit becomeCompiler(char** argv) {
  std::string path = support::compilerPath();
  argv[0] = path.data();
  execv(path.c_str(), argv);
  const std::string cause = errno == ENOENT ? "install the cl2cm-compiler package" : std::strerror(errno);
  support::warn(std::string(argv[1]) + " needs " + path + ": " + cause);
  return {kBadInput};
}

void addRuntimeOptions(CLI::App& command, RuntimeOptions& options) {
  command.add_option("--backend", options.backend, "Where kernels run (default: auto)")
      ->check(CLI::IsMember(kBackends))
      ->envname(support::settingName(support::Setting::Backend));
  command.add_option("--gpu", options.gpu, "The GPU that --backend sim is (default: tgllp)")
      ->check(CLI::IsMember(gpuTargetNames()));
  command.add_option("--dump", options.dump, "Write each kernel as OpenCL and as CM")->type_name("DIR");
  command.add_option("--override", options.override, "Run edited CM in place of the translation")->type_name("DIR");
  command.add_option("--library", options.libraries, "Take kernels from this library; may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

using Words = std::vector<std::string>;

// The host's words never pass through the parser, which would take "[a,b]" apart.
void takeHostCommand(CLI::App& command) {
  command.prefix_command();
  command.footer("The program and its arguments follow the options, after --");
}

Words hostCommand(const CLI::App& command, const Words& afterDashes) {
  Words words = command.remaining();
  if (!words.empty() && words[0].starts_with('-')) throw CLI::ExtrasError(Words{words[0]});
  if (!words.empty() && !afterDashes.empty()) throw CLI::ExtrasError(words);
  if (words.empty() && afterDashes.empty()) throw CLI::RequiredError("-- PROGRAM");
  return words.empty() ? afterDashes : words;
}

void addRun(CLI::App& app, const Words& afterDashes, Exit& exit) {
  const auto options = std::make_shared<RunOptions>();
  CLI::App& command = *app.add_subcommand("run", "Run an OpenCL program on cl2cm");
  addRuntimeOptions(command, options->runtime);
  command.add_option("--trace", options->trace, "Write a timeline for Perfetto, and print a summary")
      ->type_name("FILE")
      ->envname(support::settingName(support::Setting::Trace));
  command.add_flag("--report", options->report, "Say why the slowest kernels are slow");
  command.add_option("--record", options->record, "Add the programs and kernel variants in use to a file for compile")
      ->type_name("FILE");
  command
      .add_option("--cost", options->cost, "With --backend sim, count what each kernel and Intel's code of it execute")
      ->type_name("FILE");
  takeHostCommand(command);
  command.callback([&, options] {
    if (!options->cost.empty() && options->runtime.backend != "sim")
      throw CLI::RequiresError("--cost", "--backend sim");
    options->command = hostCommand(command, afterDashes);
    exit = run(*options);
  });
}

// The parser would take "-1" for the largest unsigned number.
CLI::Validator wholeNumber(uint64_t least) {
  const auto check = [least](const std::string& text) -> std::string {
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool valid = error == std::errc() && end == text.data() + text.size() && value >= least;
    return valid ? "" : "expected a whole number from " + std::to_string(least) + " up, and got " + text;
  };
  return {check, ""};
}

void addComparisonOptions(CLI::App& command, ComparisonOptions& options, const std::string& defaultReference) {
  addRuntimeOptions(command, options.runtime);
  command
      .add_option("--reference", options.references,
                  "A name in /etc/OpenCL/vendors, an .icd file, a library or a back end; may be repeated (default: " +
                      defaultReference + ")")
      ->type_name("ICD")
      ->allow_extra_args(false);
  command.add_option("--html", options.html, "Write the report as one web page")->type_name("FILE");
  command.add_option("--json", options.json, "Write the report as JSON")->type_name("FILE");
  const auto addTolerance = [&](const char* name, std::optional<uint64_t>& value, const char* description) {
    command.add_option(name, value, description)->type_name("N")->check(wholeNumber(0));
  };
  addTolerance("--ulp", options.diff.tolerance.ulp,
               "Floats may be this many units in the last place apart (default: from 16 up)");
  command
      .add_option("--abs", options.diff.tolerance.absolute,
                  "Floats may also be this far apart (default: --ulp at their argument's median magnitude)")
      ->type_name("X")
      ->check(CLI::Validator(CLI::NonNegativeNumber).description(""));
  addTolerance("--levels", options.diff.tolerance.levels,
               "Normalised pixels may be this many levels apart (default: 1)");
  addTolerance("--int", options.diff.tolerance.integer, "Integers may be this far apart (default: 0)");
  command.add_option("--timeout", options.timeoutSeconds, "The reference's time for one launch (default: 60)")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.001, 1e6).description(""));
}

void parseLaunchRange(const std::string& text, diff::LaunchFilter& options) {
  const size_t dash = text.find('-');
  const auto parse = [&](std::string number, uint64_t otherwise) {
    if (number.empty() && dash != std::string::npos) return otherwise;
    if (!wholeNumber(1)(number).empty()) throw CLI::ValidationError("--launches", "expected N, N-M or N-, got " + text);
    return uint64_t{std::stoull(number)};
  };
  options.firstLaunch = parse(text.substr(0, dash), 1);
  options.lastLaunch = parse(text.substr(dash + 1), UINT64_MAX);
  if (options.firstLaunch > options.lastLaunch) throw CLI::ValidationError("--launches", text + " is empty");
}

diff::TypeOverride parseTypeOverride(const std::string& text) {
  const size_t colon = text.find(':');
  const size_t equals = text.find('=', colon);
  if (equals == std::string::npos || !diff::builtinLayout(text.substr(equals + 1))) {
    throw CLI::ValidationError("--as", "expected KERNEL:ARG=TYPE with a scalar or vector type, got " + text);
  }
  return {text.substr(0, colon), text.substr(colon + 1, equals - colon - 1), text.substr(equals + 1)};
}

void addRepeatable(CLI::App& command, const char* name, const char* value, const char* description,
                   const std::function<void(const std::string&)>& take) {
  command.add_option(name)->description(description)->type_name(value)->take_all()->each(take);
}

// Those of diff and check.
void addSelectionOptions(CLI::App& command, diff::DiffOptions& options) {
  addRepeatable(command, "--kernel", "PATTERN", "Compare only these kernels; may be repeated",
                [&options](const std::string& text) { options.filter.kernels.push_back(text); });
  addRepeatable(command, "--as", "KERNEL:ARG=TYPE", "Compare a buffer as this type; may be repeated",
                [&options](const std::string& text) { options.types.push_back(parseTypeOverride(text)); });
  command.add_option("--save", options.recorder.saveDirectory, "Save differences as cases for replay")
      ->type_name("DIR");
}

void addDiff(CLI::App& app, const Words& afterDashes, Exit& exit) {
  const auto options = std::make_shared<ComparisonOptions>();
  diff::DiffOptions* judge = &options->diff;
  CLI::App& command = *app.add_subcommand("diff", "Compare every launch of a program with a reference");
  addComparisonOptions(command, *options, "pocl");
  addSelectionOptions(command, options->diff);
  addRepeatable(command, "--launches", "N-M", "Compare only these launches, numbered from 1",
                [judge](const std::string& text) { parseLaunchRange(text, judge->filter); });
  command.get_option("--launches")->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  command.add_option("--per-kernel", judge->filter.perKernel, "Compare only the first N launches of each kernel")
      ->type_name("N")
      ->check(wholeNumber(1));
  command.add_option("--keep", judge->recorder.keep, "Report and save N differences per kernel (default: 3)")
      ->type_name("N")
      ->check(wholeNumber(1));
  takeHostCommand(command);
  command.callback([&, options] { exit = diffProgram(*options, hostCommand(command, afterDashes)); });
}

void addReplay(CLI::App& app, Exit& exit) {
  const auto options = std::make_shared<ComparisonOptions>();
  const auto path = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand("replay", "Run a saved launch again, without its host");
  command.add_option("CASE", *path, "A file from diff --save")->required()->type_name("");
  addComparisonOptions(command, *options, "the saved result");
  command.callback([&, options, path] { exit = replay(*options, *path); });
}

void addCheck(CLI::App& app, const Words& buildOptions, Exit& exit) {
  const auto options = std::make_shared<CheckOptions>();
  options->buildOptions = buildOptions;
  CLI::App& command =
      *app.add_subcommand("check", "Compare a file's kernels with a reference, on inputs made for them");
  command.footer("-D, -U, -I, -cl-*, -w and -Werror mean what they do to clBuildProgram.");
  command.add_option("FILE", options->file, "OpenCL C")->required()->type_name("");
  command.add_option("--cm", options->cm, "Check this edited CM in place of the translation")->type_name("FILE.cpp");
  addRepeatable(command, "--arg", "NAME=VALUE", "A number, a .npy or .png file, a size or a range; may be repeated",
                [options](const std::string& text) { options->arguments.push_back(text); });
  const auto addRange = [&](const char* name, std::vector<uint64_t>& sizes, const char* description) {
    const auto parse = [name, &sizes](const std::string& text) {
      for (std::string word : CLI::detail::split(text, ',')) {
        if (sizes.size() == 3 || !wholeNumber(1)(word).empty())
          throw CLI::ValidationError(name, "expected X[,Y[,Z]], got " + text);
        sizes.push_back(std::stoull(word));
      }
    };
    command.add_option_function<std::string>(name, parse, description)->type_name("X,Y,Z");
  };
  addRange("--global", options->globalSize, "The range (default: several, odd ones too)");
  addRange("--local-size", options->localSize, "The work-group (default: one that the kernel is valid for)");
  command.add_option("--seed", options->seed, "Other random inputs (default: 1)")
      ->type_name("N")
      ->check(wholeNumber(0));
  addComparisonOptions(command, options->comparison, "pocl");
  command.get_option("--backend")->description("Where kernels run (default: cpu, or cm-emu for edited CM)");
  addSelectionOptions(command, options->comparison.diff);
  command.callback([&exit, options] { exit = checkKernels(*options); });
}

void addDoctor(CLI::App& app, Exit& exit) {
  CLI::App& command = *app.add_subcommand("doctor", "Show the devices, toolchains and self-test, for a bug report");
  const CLI::Option* probe = command.add_flag("--probe")->group("");
  const CLI::Option* full = command.add_flag("--full")->description(
      "Also check and time kernels on the GPU, beside its OpenCL driver, and write a report");
  command.callback(
      [&exit, probe, full] { exit = probe->count() != 0 ? describeDevice() : doctor(full->count() != 0); });
}

Exit dispatch(int argc, char** argv) {
  for (const CompilerCommand& command : kCompilerCommands) {
    if (argc > 1 && std::strcmp(argv[1], command.name) == 0) return becomeCompiler(argv);
  }
  CLI::App app("cl2cm turns OpenCL kernels into C for Metal and into SIMD code for CPUs.", "cl2cm");
  app.set_version_flag("--version", std::string("cl2cm ") + support::version());
  app.require_subcommand(1);
  for (const CompilerCommand& command : kCompilerCommands) app.add_subcommand(command.name, command.description);
  Exit exit;
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  const Words afterDashes(dashes == end ? end : dashes + 1, end);
  addRun(app, afterDashes, exit);
  addDiff(app, afterDashes, exit);
  Words words(argv + std::min(argc, 1), dashes);
  addCheck(app, !words.empty() && words[0] == "check" ? extractBuildOptions(words) : Words(), exit);
  addDoctor(app, exit);
  addReplay(app, exit);
  try {
    app.parse(Words(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    return {app.exit(error) == 0 ? 0 : kUsage};
  } catch (const StartError& error) {
    support::warn(error.what());
    return {error.status};
  } catch (const std::exception& error) {
    support::warn(error.what());
    return {kBadInput};
  }
  return exit;
}

}  // namespace
}  // namespace cl2cm::cli

int main(int argc, char** argv) { cl2cm::cli::exitAs(cl2cm::cli::dispatch(argc, argv)); }
