// From one function's AST to IR. Each group of members has a source file of its own.
#pragma once

#include <clang/AST/Expr.h>

#include "translator/frontend/ast/program_lowering.h"

namespace cl2cm::frontend {

// Runs `action`. An error that it raises without a place gets this one.
template <typename Action>
auto locatingErrors(clang::SourceLocation where, Action action) {
  try {
    return action();
  } catch (Unsupported& error) {
    if (error.where.isInvalid()) error.where = where;
    throw;
  }
}

class FunctionLowering {
 public:
  FunctionLowering(ProgramLowering& program, ir::Function& function)
      : program_(program),
        types_(program.types),
        b_(function, {program.settings.relaxedMath, program.settings.library, program.settings.roundsCorrectly}) {}

  Emitter& emitter() { return b_; }

  // statements.cpp
  void lower(const clang::FunctionDecl& function);

 private:
  friend class StatementLowering;

  // An object, or some components of a vector.
  struct LValue {
    Place place;
    llvm::SmallVector<uint32_t, 4> components{};
  };

  // While it lives, instructions get the location of an expression. It also enforces the limits.
  class Visit {
   public:
    Visit(FunctionLowering& lowering, const clang::Expr& expr);
    ~Visit();

   private:
    FunctionLowering& lowering_;
    ir::Location outer_;
  };

  // statements.cpp
  void lowerStatementExpression(const clang::StmtExpr& expr, const Place& result);

  // expressions.cpp. The components of anything but an aggregate; none for void.
  ir::Values value(const clang::Expr& expr);
  ir::Value* scalar(const clang::Expr& expr) { return value(expr)[0]; }
  ir::Value* condition(const clang::Expr& expr);
  void discard(const clang::Expr& expr);
  ir::Values lowerValue(const clang::Expr& expr);
  ir::Values constant(const clang::Expr& expr);
  ir::Values cast(const clang::CastExpr& expr);
  ir::Values convert(ir::Values values, clang::QualType from, clang::QualType to);
  ir::Values unary(const clang::UnaryOperator& expr);
  ir::Values increment(const clang::UnaryOperator& expr);
  ir::Values binary(const clang::BinaryOperator& expr);
  ir::Values compoundAssignment(const clang::CompoundAssignOperator& expr);
  ir::Values truths(const clang::BinaryOperator& expr);
  ir::Values arithmetic(clang::BinaryOperatorKind op, Number type, const ir::Values& left, const ir::Values& right);
  ir::Value* pointerArithmetic(const clang::BinaryOperator& expr);
  ir::Value* advance(ir::Value* pointer, clang::QualType type, ir::Value* index, bool backwards);
  ir::Value* index(const clang::Expr& expr);
  const clang::BinaryOperator* fusibleProduct(const clang::BinaryOperator& sum, const clang::Expr& operand) const;
  ir::Values multiplyAdd(const ir::Values& a, const ir::Values& b, const ir::Values& c, bool negateProduct,
                         bool negateAddend);
  ir::Values conditional(const clang::AbstractConditionalOperator& expr);
  ir::Values vectorLiteral(const clang::InitListExpr& expr);
  ir::Values swizzle(const clang::ExtVectorElementExpr& expr);

  // objects.cpp
  LValue lvalue(const clang::Expr& expr);
  LValue lowerLValue(const clang::Expr& expr);
  Place variable(const clang::VarDecl& declaration);
  Place pointee(const clang::Expr& pointer);
  LValue subscript(const clang::ArraySubscriptExpr& expr);
  ir::Value* address(const clang::Expr& object);
  // Where the value of a struct, union or array lies.
  Place aggregate(const clang::Expr& expr);
  // The value of an lvalue expression.
  ir::Values read(const clang::Expr& object);
  ir::Values read(const LValue& object, clang::QualType type);
  void write(const LValue& object, const ir::Values& values);
  Place allocate(clang::QualType type, std::string name = {});
  void declare(const clang::VarDecl& declaration);
  void initialize(const Place& place, clang::QualType type, const clang::Expr& initializer);
  // A null source means zeros.
  void copy(const Place& to, const Place* from, clang::QualType type);

  // calls.cpp. An aggregate result is left at `result`.
  ir::Values call(const clang::CallExpr& expr, const Place& result = {});
  ir::Values callProgramFunction(const clang::CallExpr& expr, const clang::FunctionDecl& callee, const Place& result);
  ir::Values callBuiltin(const clang::CallExpr& expr, std::string_view name);
  ir::Value* callPrintf(const clang::CallExpr& expr);
  ir::Value* printfString(const clang::Expr& expr);

  // clang_builtins.cpp
  ir::Values callClangBuiltin(const clang::CallExpr& expr, std::string_view name);
  ir::Values callAsOpenCl(const clang::CallExpr& expr, std::string_view name);
  ir::Value* countBits(const clang::CallExpr& expr, std::string_view name);
  ir::Value* checkOverflow(const clang::CallExpr& expr, ir::Op op);
  ir::Value* moveBytes(const clang::CallExpr& expr, std::string_view name);
  ir::Values shuffleVector(const clang::ShuffleVectorExpr& expr);

  ProgramLowering& program_;
  const Types& types_;
  Emitter b_;
  llvm::DenseMap<const clang::VarDecl*, Place> variables_;
  llvm::DenseMap<const clang::OpaqueValueExpr*, ir::Values> sharedValues_;
  unsigned expressionDepth_ = 0;
};

}  // namespace cl2cm::frontend
