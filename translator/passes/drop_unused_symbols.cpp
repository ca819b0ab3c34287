#include <unordered_set>

#include "translator/passes/passes.h"

namespace cl2cm::passes {

using namespace ir;

void dropUnusedSymbols(const PassContext& context, Function& entry) {
  Module& module = context.module;
  std::unordered_set<std::string> used;
  for (Function* root : {&entry, module.findFunction(Role::ThreadStart), module.findFunction(Role::ThreadEnd)}) {
    if (root == nullptr) continue;
    for (const Function* function : calledFrom(module, *root)) {
      used.insert(function->name);
      walk(*function->body, [&](const Instruction& in) {
        if (in.op == Op::Global) used.insert(in.as<GlobalAttrs>().symbol);
      });
    }
  }
  std::erase_if(module.functions, [&](const auto& function) { return !used.contains(function->name); });
  std::erase_if(module.globals, [&](const GlobalVariable& global) { return !used.contains(global.name); });
}

}  // namespace cl2cm::passes
