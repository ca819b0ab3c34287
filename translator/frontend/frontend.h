// From OpenCL C text to work-item IR. Calls on different threads are independent.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/contract/build_options.h"
#include "common/contract/compiler_protocol.h"
#include "common/contract/source_text.h"
#include "translator/ir/ir.h"

namespace cl2cm::frontend {

struct CompileRequest {
  std::string source;
  std::string fileName = "program.cl";      // shown in diagnostics; its folder is searched for "quoted" includes
  std::string options;                      // as given to clBuildProgram
  std::vector<std::string> splitOptions{};  // further options, one word each, as from a command line
  std::vector<SourceFile> headers{};        // by include name; found before any file on disk
  // Files of an earlier result. They stand in for the disk, so that a program can be rebuilt anywhere.
  std::vector<SourceFile> savedFiles{};
  std::string workingDirectory{};  // for relative paths; empty for that of the process
  bool doubles = true;             // whether the device has them
  // Compiles the built-in library: nothing is predeclared, every function is named NAME.T1.T2... after its
  // parameter types, and no locations or comments are kept.
  bool library = false;
};

enum class Status : uint8_t { Success, InvalidOptions, Failed };

struct Result {
  Status status = Status::Failed;
  ir::Module module;
  std::string log;                          // errors and warnings, with file, line and caret
  std::vector<SourceFile> includedFiles;    // read from disk, by absolute path
  std::vector<std::string> absentFiles;     // absolute paths at which an #include looked and found nothing
  std::set<std::string> repeatableSymbols;  // other modules may define these too, and any one definition serves
  ProgramVariables variables;               // of a complete program

  bool ok() const { return status == Status::Success; }
};

BuildOptions optionsOf(const CompileRequest& request);

// Calls to functions that the source only declares stay unresolved: link() or the built-in library supplies them.
Result compile(const CompileRequest& request);

// Joins compiled modules into one. It fails for two definitions of one name, or a call that does not fit its callee.
// Names that no module defines stay unresolved, so the result can be linked again.
Result link(std::vector<ir::Module> modules, const std::set<std::string>& repeatableSymbols = {});

}  // namespace cl2cm::frontend
