// Random expressions, with a leaning to the index arithmetic that the translator analyses.
#pragma once

#include <string_view>

#include "tests/generator/scope.h"

namespace cl2cm::generator {

Expr constant(int64_t number, Type type = kInt);
Expr id(Id which, int dimension);
Expr convert(Type type, Expr value);
// Converts the operands as C would.
Expr apply(std::string_view operation, std::vector<Expr> operands);

class Expressions {
 public:
  Expressions(const Program& program, const Storage& storage, const Scope& scope, Dice& dice)
      : program_(program), storage_(storage), scope_(scope), dice_(dice) {}

  Expr any(Type type, int depth);
  Expr condition(int depth);
  // The same for every work-item of a group, though not always provably so.
  Expr uniform(int depth);

  Expr load(int view) const;
  Expr load(int view, Expr index) const;
  // With a random index, if the view takes one.
  Expr place(int view, int depth);
  // An element of the work-item's own pixel. `layout` picks a one-to-one map from pixels to the buffer.
  Expr ownElement(const Plane& plane, unsigned layout);
  // A read near the work-item's pixel, behind a clamp or a guard or neither.
  Expr neighbour(const Plane& plane);
  Expr localIndex() const;

 private:
  Expr literal(Type type);
  Expr leaf(Type type, int depth);
  // Through a pointer that is private in some work-items, and global or local in others.
  Expr genericLoad(int depth);
  Expr operation(Type type, int depth);
  Expr call(int depth);
  Expr smallOffset();
  Expr element(const Plane& plane, Expr pixel);
  Expr coordinateTest();

  const Program& program_;
  const Storage& storage_;
  const Scope& scope_;
  Dice& dice_;
};

}  // namespace cl2cm::generator
