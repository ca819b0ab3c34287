// A build step: compiles the library's sources and writes symbolTable() as C++.
//
//   cl2cm-embed-builtins OUTPUT.cpp SOURCE.cl...
#include <cstdio>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

#include "translator/frontend/frontend.h"
#include "translator/frontend/symbols.h"
#include "translator/ir/text.h"

namespace {

using namespace cl2cm;
using Table = std::map<std::string, std::string>;

// 8 bytes for each sub-group of 8 in the largest work-group.
constexpr uint64_t kScratchBytes = 4096;

ir::Module compileFile(const std::string& path) {
  std::ifstream file(path);
  std::ostringstream source;
  if (!(source << file.rdbuf())) throw std::runtime_error("cannot read " + path);
  frontend::Result result =
      frontend::compile({.source = source.str(), .fileName = path, .options = "-Werror", .library = true});
  if (!result.ok()) throw std::runtime_error(result.log);
  return std::move(result.module);
}

// A program can then neither call a helper of the library nor replace one.
void hideHelpers(ir::Module& module) {
  std::map<std::string, std::string> hidden;
  const auto hide = [&](auto& definition) {
    if (!definition.internal) return;
    const std::string original = definition.name;
    definition.name = hidden[original] = "library.helper." + original;
  };
  for (const auto& function : module.functions) hide(*function);
  for (ir::GlobalVariable& global : module.globals) hide(global);
  for (const auto& function : module.functions) {
    ir::walk(*function->body, [&](ir::Instruction& instruction) {
      std::string* symbol = instruction.symbol();
      if (symbol != nullptr && hidden.contains(*symbol)) *symbol = hidden.at(*symbol);
    });
  }
}

void add(Table& table, const std::string& name, const ir::Module& alone) {
  const std::string text = ir::print(alone, false);
  ir::parse(text);
  if (!table.emplace(name, text).second) throw std::runtime_error("two definitions of " + name);
}

void addSymbols(Table& table, ir::Module module) {
  hideHelpers(module);
  for (auto& function : module.functions) {
    ir::Module alone;
    alone.functions.push_back(std::move(function));
    add(table, alone.functions[0]->name, alone);
  }
  for (const ir::GlobalVariable& global : module.globals) add(table, global.name, {.globals = {global}});
}

void write(const Table& table, const std::string& path) {
  std::ofstream file(path);
  file << "#include \"translator/builtins/symbol_table.h\"\n\n"
          "std::span<const cl2cm::builtins::Symbol> cl2cm::builtins::symbolTable() {\n"
          "  static constexpr Symbol kSymbols[] = {\n";
  for (const auto& [name, text] : table)
    file << "{{\"" << name << "\", " << name.size() << "}, {R\"ir(" << text << ")ir\", " << text.size() << "}},\n";
  file << "  };\n  return kSymbols;\n}\n";
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: cl2cm-embed-builtins OUTPUT.cpp SOURCE.cl...");
  Table table;
  const ir::GlobalVariable scratch{frontend::kGroupScratchSymbol, "partial_results", ir::Space::Local, kScratchBytes,
                                   8};
  add(table, scratch.name, {.globals = {scratch}});
  for (int i = 2; i < argc; ++i) addSymbols(table, compileFile(argv[i]));
  write(table, argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
