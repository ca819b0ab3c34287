#include "tests/generator/shrinker.h"

#include <utility>

#include "tests/generator/evaluator.h"
#include "tests/generator/expressions.h"
#include "tests/generator/printer.h"

namespace cl2cm::generator {
namespace {

using Kind = Stmt::Kind;

void clearGuards(Expr& node) {
  node.guarded = false;
  for (Expr& operand : node.operands) clearGuards(operand);
}

void clearGuards(Block& block) {
  for (Stmt& node : block) {
    for (Expr& expr : node.exprs) clearGuards(expr);
    for (Block& inner : node.blocks) clearGuards(inner);
  }
}

// The leading expressions of a statement that name places, and so must stay loads.
size_t placeCount(Kind kind) {
  if (kind == Kind::Copy || kind == Kind::PickedStore) return 2;
  return kind == Kind::Store || kind == Kind::Atomic || kind == Kind::Collective;
}

class Shrinker {
 public:
  Shrinker(Program& program, const std::function<bool(const Program&)>& stillFails, unsigned attempts)
      : program_(program), stillFails_(stillFails), attempts_(attempts), best_(program), bestText_(print(program)) {}

  Program run() {
    for (size_t before = 0; attempts_ && before != bestText_.size();) {
      before = bestText_.size();
      for (Function& function : program_.functions) removeStatements(function.body);
      for (Function& function : program_.functions) simplifyExpressions(function.body);
    }
    return best_;
  }

 private:
  // Keeps the replacement if the result is shorter, valid and still failing.
  template <typename Node>
  bool tryReplacing(Node& node, Node replacement) {
    if (!attempts_) return false;
    std::swap(node, replacement);
    Program candidate = program_;
    for (Function& function : candidate.functions) clearGuards(function.body);
    if (evaluate(candidate)) {
      std::string text = print(candidate);
      // A change in a helper that nothing calls costs no run.
      if (text == bestText_) return true;
      if (text.size() < bestText_.size() && (--attempts_, stillFails_(candidate))) {
        best_ = std::move(candidate);
        bestText_ = std::move(text);
        return true;
      }
    }
    std::swap(node, replacement);
    return false;
  }

  bool trySplicing(Block& block, size_t at, const Block& replacement) {
    Block changed = block;
    changed.insert(changed.erase(changed.begin() + at), replacement.begin(), replacement.end());
    return tryReplacing(block, std::move(changed));
  }

  // From the end, as a statement is often needed only by those after it.
  void removeStatements(Block& block) {
    for (size_t at = block.size(); at-- > 0;) {
      bool gone = trySplicing(block, at, {});
      for (size_t i = 0; !gone && i < block[at].blocks.size(); ++i) {
        removeStatements(block[at].blocks[i]);
        gone = trySplicing(block, at, block[at].blocks[i]);
      }
    }
  }

  void simplify(Expr& node) {
    if (node.kind == Expr::Kind::Constant || tryReplacing(node, constant(1, node.type))) return;
    for (const Expr& operand : std::vector(node.operands)) {
      if (tryReplacing(node, convert(node.type, operand))) break;
    }
    for (Expr& operand : node.operands) simplify(operand);
  }

  void simplifyExpressions(Block& block) {
    for (Stmt& node : block) {
      for (size_t i = 0; i < node.exprs.size(); ++i) {
        if (i >= placeCount(node.kind)) {
          simplify(node.exprs[i]);
        } else if (!node.exprs[i].operands.empty()) {
          simplify(node.exprs[i].operands[0]);
        }
      }
      for (Block& inner : node.blocks) simplifyExpressions(inner);
    }
  }

  Program& program_;
  const std::function<bool(const Program&)>& stillFails_;
  unsigned attempts_;
  Program best_;
  std::string bestText_;
};

}  // namespace

Program shrink(Program program, const std::function<bool(const Program&)>& stillFails, unsigned attempts) {
  return Shrinker(program, stillFails, attempts).run();
}

}  // namespace cl2cm::generator
