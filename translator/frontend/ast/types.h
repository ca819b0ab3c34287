// What Clang's types mean to the IR.
#pragma once

#include <clang/AST/ASTContext.h>

#include <optional>

#include "translator/frontend/source_type.h"

namespace cl2cm::frontend {

// Valid for Clang, but not something that we translate. The place is filled in by whoever knows it first.
struct Unsupported {
  std::string message;
  clang::SourceLocation where{};
};

class Types {
 public:
  explicit Types(clang::ASTContext& context) : context_(context) {}

  SourceType describe(clang::QualType type) const;
  // The values that stand for anything but an aggregate. A bool is an I8 of 0 or 1.
  Number numberOf(clang::QualType type) const;
  static bool isAggregate(clang::QualType type) { return type->isRecordType() || type->isArrayType(); }
  static ir::Space spaceOf(clang::QualType object);

  int64_t sizeOf(clang::QualType type) const;
  unsigned alignmentOf(clang::QualType type) const;
  int64_t offsetOf(const clang::FieldDecl* field) const;
  // The scalars of an object, without its padding; nothing if there are more than `limit`.
  std::optional<std::vector<Leaf>> leavesOf(clang::QualType type, size_t limit) const;
  // The unit in which to copy an object as plain memory.
  ir::Scalar grainOf(clang::QualType type) const;

  KernelSignature signatureOf(const clang::FunctionDecl& kernel) const;

 private:
  bool collectLeaves(clang::QualType type, int64_t offset, size_t limit, std::vector<Leaf>& leaves) const;
  void collectFields(clang::QualType type, const std::string& name, int64_t offset, ArgInfo& arg) const;
  ArgInfo argumentOf(const clang::ParmVarDecl& parameter) const;
  std::string spell(clang::QualType type) const;

  clang::ASTContext& context_;
};

}  // namespace cl2cm::frontend
