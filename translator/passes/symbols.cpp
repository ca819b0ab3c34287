#include "translator/passes/symbols.h"

#include "translator/builtins/library.h"
#include "translator/ir/error.h"

namespace cl2cm::passes {

using namespace ir;

Symbols::Symbols(const Module& program) { add(program); }

void Symbols::add(const Module& module) {
  for (const auto& function : module.functions) functions_.emplace(function->name, function.get());
  for (const GlobalVariable& global : module.globals) globals_.emplace(global.name, &global);
}

template <typename Entity>
const Entity& Symbols::find(const std::unordered_map<std::string, const Entity*>& known, const std::string& name,
                            const Instruction& use) {
  if (!known.contains(name)) add(loaded_.emplace_back(builtins::load(name)));
  if (!known.contains(name)) throw CompileError(use.location, "'" + name + "' is used but never defined");
  return *known.at(name);
}

const Function& Symbols::function(const Instruction& call) {
  return find(functions_, call.as<CallAttrs>().callee, call);
}

const GlobalVariable& Symbols::global(const Instruction& address) {
  return find(globals_, address.as<GlobalAttrs>().symbol, address);
}

}  // namespace cl2cm::passes
