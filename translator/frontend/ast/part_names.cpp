#include "translator/frontend/ast/part_names.h"

namespace cl2cm::frontend {
namespace {

constexpr int64_t kLargestNamedObject = 256;

void collect(const Types& types, clang::QualType type, const std::string& name, int64_t offset,
             std::map<int64_t, std::string>& parts) {
  if (types.sizeOf(type) == 0) return;
  const std::string prefix = name.empty() ? "" : name + "_";
  if (const auto* vector = type->getAs<clang::VectorType>()) {
    const int64_t size = types.sizeOf(vector->getElementType());
    for (unsigned i = 0; i < vector->getNumElements() && vector->getNumElements() <= 4; ++i) {
      parts[offset + i * size] = prefix + "xyzw"[i];
    }
  } else if (type->isStructureType()) {
    for (const clang::FieldDecl* field : type->getAsRecordDecl()->fields()) {
      collect(types, field->getType(), prefix + field->getNameAsString(), offset + types.offsetOf(field), parts);
    }
  } else if (!name.empty() && !Types::isAggregate(type)) {
    parts[offset] = name;
  }
}

}  // namespace

std::map<int64_t, std::string> partNames(const Types& types, clang::QualType type) {
  std::map<int64_t, std::string> parts;
  if (types.sizeOf(type) <= kLargestNamedObject) collect(types, type, "", 0, parts);
  return parts;
}

void nameParts(const Types& types, clang::QualType type, ir::Value& variable) {
  for (const auto& [offset, name] : partNames(types, type)) {
    variable.def->as<ir::VariableAttrs>().parts.push_back({offset, name});
  }
}

}  // namespace cl2cm::frontend
