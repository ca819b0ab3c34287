#pragma once

#include <unordered_map>

#include "translator/ir/ir.h"

namespace cl2cm::cm {

// The largest alignment that any CM message asks for.
inline constexpr unsigned kOwordBytes = 16;

// Each element of a value leaves `remainder` when divided by `modulus`, a power of two up to kOwordBytes.
struct Residue {
  unsigned modulus = 1;
  unsigned remainder = 0;

  unsigned alignment() const { return remainder == 0 ? modulus : remainder & -remainder; }
  bool operator==(const Residue&) const = default;
};

// Finds the low bits of the integers of a SIMD function. It also answers for values that were added since.
class Residues {
 public:
  explicit Residues(const ir::Function& function) { visit(*function.body); }

  Residue of(const ir::Value* value);
  unsigned alignment(const ir::Value* value) { return of(value).alignment(); }

 private:
  void visit(const ir::Block& block);
  void visitLoop(const ir::Instruction& loop);
  Residue compute(const ir::Instruction& instruction);

  std::unordered_map<const ir::Value*, Residue> known_;
};

}  // namespace cl2cm::cm
