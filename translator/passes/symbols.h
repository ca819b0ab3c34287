#pragma once

#include <string>
#include <unordered_map>

#include "translator/ir/ir.h"

namespace cl2cm::passes {

// Finds functions and variables in a program, and then in the built-in library.
class Symbols {
 public:
  explicit Symbols(const ir::Module& program);

  // Both throw ir::CompileError at the instruction that names a missing symbol.
  const ir::Function& function(const ir::Instruction& call);
  const ir::GlobalVariable& global(const ir::Instruction& address);

 private:
  void add(const ir::Module& module);
  template <typename Entity>
  const Entity& find(const std::unordered_map<std::string, const Entity*>& known, const std::string& name,
                     const ir::Instruction& use);

  std::unordered_map<std::string, const ir::Function*> functions_;
  std::unordered_map<std::string, const ir::GlobalVariable*> globals_;
  std::vector<ir::Module> loaded_;
};

}  // namespace cl2cm::passes
