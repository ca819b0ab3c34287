#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cerrno>
#include <cstring>

#include "cli/commands.h"
#include "support/installation.h"
#include "support/settings.h"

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
      ->check(CLI::IsMember({"auto", "cpu", "cm", "cm-emu", "intel-emu"}))
      ->envname(support::settingName(support::Setting::Backend));
  command.add_option("--dump", options.dump, "Write each kernel as OpenCL and as CM")->type_name("DIR");
  command.add_option("--override", options.override, "Run edited CM in place of the translation")->type_name("DIR");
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
  takeHostCommand(command);
  command.callback([&, options] {
    options->command = hostCommand(command, afterDashes);
    exit = run(*options);
  });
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
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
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
