#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "translator/frontend/frontend.h"
#include "translator/frontend/printf_calls.h"
#include "translator/frontend/symbols.h"
#include "translator/ir/error.h"

namespace cl2cm::frontend {
namespace {

template <typename Visitor>
void forEachSymbol(ir::Module& module, Visitor visit) {
  for (const auto& function : module.functions) visit(function->name, function->internal, function->location);
  for (ir::GlobalVariable& global : module.globals) visit(global.name, global.internal, ir::Location{});
}

template <typename Visitor>
void forEachInstruction(ir::Module& module, Visitor visit) {
  for (const auto& function : module.functions) ir::walk(*function->body, visit);
}

void renumberFiles(ir::Module& module, std::vector<std::string>& files) {
  const auto first = static_cast<uint32_t>(files.size());
  files.insert(files.end(), module.files.begin(), module.files.end());
  const auto renumber = [&](ir::Location& location) {
    if (location.line != 0) location.file += first;
  };
  for (ir::Comment& comment : module.comments) renumber(comment.location);
  for (ir::NamedNumber& number : module.numbers) renumber(number.location);
  for (const auto& function : module.functions) renumber(function->location);
  forEachInstruction(module, [&](ir::Instruction& instruction) { renumber(instruction.location); });
}

// Every internal name changes, since an object that is linked later may define or want the old one.
void renameInternals(ir::Module& module, std::unordered_set<std::string>& taken) {
  std::unordered_map<std::string, std::string> renamed;
  forEachSymbol(module, [&](std::string& name, bool internal, ir::Location) {
    if (!internal) return;
    std::string fresh;
    for (size_t number = taken.size(); fresh.empty() || !taken.insert(fresh).second; ++number) {
      fresh = name + "." + std::to_string(number);
    }
    renamed[name] = fresh;
    name = fresh;
  });
  forEachInstruction(module, [&](ir::Instruction& instruction) {
    std::string* symbol = instruction.symbol();
    if (symbol != nullptr && renamed.contains(*symbol)) *symbol = renamed.at(*symbol);
  });
  for (ir::GlobalVariable& global : module.globals) {
    for (ir::StoredAddress& address : global.addresses) {
      if (renamed.contains(address.symbol)) address.symbol = renamed.at(address.symbol);
    }
  }
}

void dropRepetitions(ir::Module& program, const std::set<std::string>& repeatable) {
  std::unordered_set<std::string> seen;
  const auto repeats = [&](const std::string& name) { return repeatable.contains(name) && !seen.insert(name).second; };
  std::erase_if(program.functions, [&](const auto& function) { return repeats(function->name); });
  std::erase_if(program.globals, [&](const ir::GlobalVariable& global) { return repeats(global.name); });
}

bool fits(const ir::Instruction& call, const ir::Function& callee) {
  const auto typeOf = [](const auto& value) { return value->type; };
  return std::ranges::equal(call.operands, callee.body->params, {}, typeOf, typeOf) &&
         std::ranges::equal(call.results, callee.resultTypes, {}, typeOf);
}

void resolve(ir::Module& program) {
  std::unordered_set<std::string> defined;
  forEachSymbol(program, [&](const std::string& name, bool, ir::Location location) {
    if (!defined.insert(name).second) {
      throw ir::CompileError(location, "'" + name.substr(0, name.find('.')) + "' is defined more than once");
    }
  });
  std::unordered_map<std::string, const ir::Function*> functions;
  for (const auto& function : program.functions) functions[function->name] = function.get();
  // A caller may have declared a kernel as an ordinary function.
  for (const KernelSignature& kernel : program.kernels)
    functions[kernel.name] = functions[kernelBodySymbol(kernel.name)];

  forEachInstruction(program, [&](ir::Instruction& instruction) {
    if (instruction.symbol() == nullptr || !defined.contains(*instruction.symbol())) return;
    std::string& symbol = *instruction.symbol();
    const auto found = functions.find(symbol);
    const ir::Function* callee = found == functions.end() ? nullptr : found->second;
    const bool isCall = instruction.op == ir::Op::Call;
    if (isCall ? callee == nullptr || !fits(instruction, *callee) : callee != nullptr) {
      throw ir::CompileError(instruction.location, "the declaration of '" + symbol + "' does not match its definition");
    }
    if (isCall) symbol = callee->name;
  });
}

template <typename T>
void moveTo(std::vector<T>& all, std::vector<T>& part) {
  all.insert(all.end(), std::make_move_iterator(part.begin()), std::make_move_iterator(part.end()));
}

}  // namespace

Result link(std::vector<ir::Module> modules, const std::set<std::string>& repeatableSymbols) {
  Result result;
  ir::Module& program = result.module;
  PrintfTable strings;
  std::unordered_set<std::string> internalNames;
  for (ir::Module& module : modules) {
    strings.absorb(module);
    renumberFiles(module, program.files);
    renameInternals(module, internalNames);
    moveTo(program.comments, module.comments);
    moveTo(program.numbers, module.numbers);
    moveTo(program.globals, module.globals);
    moveTo(program.functions, module.functions);
    moveTo(program.kernels, module.kernels);
  }
  strings.storeIn(program);
  dropRepetitions(program, repeatableSymbols);
  try {
    resolve(program);
    result.status = Status::Success;
  } catch (const ir::CompileError& error) {
    result.log = error.describe(program) + "\n";
    program = {};
  }
  return result;
}

}  // namespace cl2cm::frontend
