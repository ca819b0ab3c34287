#include "translator/frontend/ast/types.h"

#include <CL/cl.h>
#include <clang/AST/Attr.h>

#include <numeric>

#include "common/contract/language_features.h"
#include "translator/frontend/kernel_arguments.h"
#include "translator/frontend/wide_integers.h"

namespace cl2cm::frontend {
namespace {

using clang::QualType;
using ir::Scalar;

struct Image {
  std::string_view name;
  std::string_view suffix;
};

Image imageOf(QualType type) {
  switch (type->castAs<clang::BuiltinType>()->getKind()) {
#define IMAGE_TYPE(ImgType, Id, SingletonId, Access, Suffix) \
  case clang::BuiltinType::Id: return {#ImgType, #Suffix};
#include <clang/Basic/OpenCLImageTypes.def>
    default: return {};
  }
}

QualType withoutAtomic(QualType type) {
  const auto* atomic = type->getAs<clang::AtomicType>();
  return atomic != nullptr ? atomic->getValueType() : type;
}

bool isNumber(QualType type) { return type->isVectorType() || type->isRealType(); }

}  // namespace

Number Types::numberOf(QualType type) const {
  type = withoutAtomic(type);
  if (const auto* vector = type->getAs<clang::VectorType>()) {
    Number number = numberOf(vector->getElementType());
    if (number.isWide) throw Unsupported{"vectors of long long are not supported"};
    number.count = vector->getNumElements();
    return number;
  }
  if (type->isHalfType()) return {Scalar::F16, true};
  if (type->isSpecificBuiltinType(clang::BuiltinType::Float)) return {Scalar::F32, true};
  if (type->isSpecificBuiltinType(clang::BuiltinType::Double)) return {Scalar::F64, true};
  if (type->isIntegralOrEnumerationType() && !type->isBitIntType() && sizeOf(type) <= 8) {
    return {ir::integerOfBytes(sizeOf(type)), type->isSignedIntegerOrEnumerationType()};
  }
  if (type->isIntegralOrEnumerationType() && !type->isBitIntType())
    return wideNumber(type->isSignedIntegerOrEnumerationType());
  if (type->isPointerType()) return {ir::pointerTo(spaceOf(type->getPointeeType()))};
  if (isAggregate(type)) return {Scalar::PrivatePointer};
  if (type->isImageType() || type->isSamplerT() || type->isEventT()) return {Scalar::I32};
  throw Unsupported{"the type '" + spell(type) + "' is not supported"};
}

SourceType Types::describe(QualType type) const {
  using Kind = SourceType::Kind;
  if (type->isVoidType()) return {};
  SourceType described{.kind = Kind::Number, .number = numberOf(type)};
  if (type->isPointerType()) {
    const QualType pointee = type->getPointeeType();
    described.kind = Kind::Pointer;

    described.pointsToVolatile = pointee.isVolatileQualified();
    if (isNumber(withoutAtomic(pointee))) {
      described.pointee = numberOf(pointee);
    } else {
      described.pointee = {Scalar::I8};
      described.name = spell(pointee.getCanonicalType());
    }
  } else if (isAggregate(type)) {
    described.kind = Kind::Aggregate;
    described.name = spell(type);
  } else if (type->isOpenCLSpecificType()) {
    described.kind = Kind::Opaque;
    described.name = type->isImageType() ? imageOf(type).name : type->isSamplerT() ? "sampler" : "event";
  }
  std::ranges::replace_if(described.name, [](char c) { return !llvm::isAlnum(c); }, '_');
  return described;
}

ir::Space Types::spaceOf(QualType object) {
  switch (object.getAddressSpace()) {
    case clang::LangAS::opencl_global: return ir::Space::Global;
    case clang::LangAS::opencl_constant: return ir::Space::Constant;
    case clang::LangAS::opencl_local: return ir::Space::Local;
    case clang::LangAS::opencl_generic: return ir::Space::Generic;
    case clang::LangAS::opencl_private:
    case clang::LangAS::Default: return ir::Space::Private;
    default: throw Unsupported{"this address space is not supported"};
  }
}

int64_t Types::sizeOf(QualType type) const {
  if (type->isIncompleteType()) return type->isArrayType() ? 0 : 1;
  return context_.getTypeSizeInChars(type).getQuantity();
}

unsigned Types::alignmentOf(QualType type) const { return context_.getTypeAlignInChars(type).getQuantity(); }

int64_t Types::offsetOf(const clang::FieldDecl* field) const {
  if (field->isBitField()) throw Unsupported{"bit-fields are not supported", field->getLocation()};
  return static_cast<int64_t>(context_.getFieldOffset(field) / 8);
}

Scalar Types::grainOf(QualType type) const {
  const QualType element = context_.getBaseElementType(type);
  if (!element->isRecordType()) return numberOf(element).scalar;
  return ir::integerOfBytes(std::gcd<int64_t>(std::min(alignmentOf(element), 4U), sizeOf(element)));
}

bool Types::collectLeaves(QualType type, int64_t offset, size_t limit, std::vector<Leaf>& leaves) const {
  const auto addRun = [&](Scalar scalar, int64_t count) {
    for (int64_t i = 0; i < count && leaves.size() <= limit; ++i)
      leaves.push_back({offset + i * ir::bytesOf(scalar), scalar});
    return leaves.size() <= limit;
  };
  if (sizeOf(type) == 0) return true;
  if (type->isUnionType()) return addRun(grainOf(type), sizeOf(type) / ir::bytesOf(grainOf(type)));
  if (const auto* array = context_.getAsConstantArrayType(type)) {
    const int64_t stride = sizeOf(array->getElementType());
    for (int64_t i = 0; i < array->getSExtSize(); ++i) {
      if (!collectLeaves(array->getElementType(), offset + i * stride, limit, leaves)) return false;
    }
    return true;
  }
  if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
    return llvm::all_of(record->fields(), [&](const clang::FieldDecl* field) {
      return collectLeaves(field->getType(), offset + offsetOf(field), limit, leaves);
    });
  }
  const Number number = numberOf(type);
  return addRun(number.scalar, number.count);
}

std::optional<std::vector<Leaf>> Types::leavesOf(QualType type, size_t limit) const {
  std::vector<Leaf> leaves;
  if (!collectLeaves(type, 0, limit, leaves)) return std::nullopt;
  return leaves;
}

std::string Types::spell(QualType type) const {
  type = type.getUnqualifiedType();
  if (type->isVectorType() && type.isCanonical()) return numberOf(type).spelling();
  std::string text = type.getAsString(context_.getPrintingPolicy());
  if (text.starts_with("unsigned ") && !text.ends_with("long long")) text.replace(0, 9, "u");
  if (text.starts_with("signed ")) text.erase(0, 7);
  return text;
}

void Types::collectFields(QualType type, const std::string& name, int64_t offset, ArgInfo& arg) const {
  if (arg.fields.size() > kMaxDescribedFields || sizeOf(type) == 0) return;
  const auto addRun = [&](const std::string& spelling, int64_t count) {
    arg.fields.push_back({name, spelling, static_cast<uint32_t>(offset), static_cast<uint32_t>(count)});
  };
  const auto* array = context_.getAsConstantArrayType(type);
  const QualType element = withoutAtomic(array != nullptr ? array->getElementType() : type);
  if (isNumber(element) && (array == nullptr || numberOf(element).count != 3)) {
    const Number number = numberOf(element);
    addRun(number.element().spelling(), number.count * (array != nullptr ? array->getSExtSize() : 1));
  } else if (array != nullptr) {
    for (int64_t i = 0; i < array->getSExtSize() && arg.fields.size() <= kMaxDescribedFields; ++i) {
      collectFields(element, name + "[" + std::to_string(i) + "]", offset + i * sizeOf(element), arg);
    }
  } else if (type->isStructureType()) {
    for (const clang::FieldDecl* field : type->getAsRecordDecl()->fields()) {
      const std::string separator = name.empty() || field->getName().empty() ? "" : ".";
      collectFields(field->getType(), name + separator + field->getNameAsString(), offset + offsetOf(field), arg);
    }
  } else {
    addRun("uchar", sizeOf(type));
  }
}

ArgInfo Types::argumentOf(const clang::ParmVarDecl& parameter) const {
  const QualType type = parameter.getType();
  ArgInfo arg{.name = parameter.getNameAsString(),
              .typeName = spell(type),
              .canonicalTypeName = spell(type.getCanonicalType()),
              .size = static_cast<uint32_t>(sizeOf(type))};
  if (type->isPointerType()) {
    const QualType pointee = type->getPointeeType();
    const ir::Space space = spaceOf(pointee);
    arg.kind = kindOfPointer(space);
    arg.typeName = spell(pointee) + "*";
    arg.canonicalTypeName = spell(pointee.getCanonicalType()) + "*";
    arg.size = static_cast<uint32_t>(sizeOf(pointee));
    if (pointee.isConstQualified() || space == ir::Space::Constant) arg.typeQualifiers |= CL_KERNEL_ARG_TYPE_CONST;
    if (pointee.isVolatileQualified()) arg.typeQualifiers |= CL_KERNEL_ARG_TYPE_VOLATILE;
    if (type.isRestrictQualified()) arg.typeQualifiers |= CL_KERNEL_ARG_TYPE_RESTRICT;
    if (pointee->isRecordType() && !pointee->isIncompleteType()) collectFields(pointee, "", 0, arg);
    if (arg.fields.size() > kMaxDescribedFields) arg.fields = {{"", "uchar", 0, arg.size}};
  } else if (type->isImageType()) {
    const Image image = imageOf(type);
    arg.imageType = imageTypeOf(image.name);
    arg.canonicalTypeName = std::string(image.name) + "_t";
    if (arg.imageType == 0) throw Unsupported{arg.canonicalTypeName + " is not supported", parameter.getLocation()};
    if (arg.typeName.starts_with("__")) arg.typeName = arg.canonicalTypeName;
    arg.kind = ArgKind::Image;
    arg.access = image.suffix == "ro"   ? ImageAccess::ReadOnly
                 : image.suffix == "wo" ? ImageAccess::WriteOnly
                                        : ImageAccess::ReadWrite;
  } else if (type->isSamplerT()) {
    arg.kind = ArgKind::Sampler;
  }
  return arg;
}

KernelSignature Types::signatureOf(const clang::FunctionDecl& kernel) const {
  KernelSignature signature{.name = kernel.getNameAsString()};
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) signature.args.push_back(argumentOf(*parameter));

  const auto note = [&](const std::string& attribute) {
    signature.attributes += (signature.attributes.empty() ? "" : " ") + attribute;
  };
  const auto noteSize = [&](const std::string& name, const auto* attribute) {
    const auto extent = [&](const clang::Expr* expr) {
      return static_cast<uint32_t>(expr->EvaluateKnownConstInt(context_).getZExtValue());
    };
    const std::array size{extent(attribute->getXDim()), extent(attribute->getYDim()), extent(attribute->getZDim())};
    note(name + "(" + std::to_string(size[0]) + "," + std::to_string(size[1]) + "," + std::to_string(size[2]) + ")");
    return size;
  };
  for (const clang::Attr* attribute : kernel.attrs()) {
    if (const auto* required = llvm::dyn_cast<clang::ReqdWorkGroupSizeAttr>(attribute)) {
      signature.requiredLocalSize = noteSize("reqd_work_group_size", required);
    } else if (const auto* hint = llvm::dyn_cast<clang::WorkGroupSizeHintAttr>(attribute)) {
      noteSize("work_group_size_hint", hint);
    } else if (const auto* typeHint = llvm::dyn_cast<clang::VecTypeHintAttr>(attribute)) {
      note("vec_type_hint(" + spell(typeHint->getTypeHint()) + ")");
    } else if (const auto* size = llvm::dyn_cast<clang::OpenCLIntelReqdSubGroupSizeAttr>(attribute)) {
      if (!llvm::is_contained(kSubGroupSizes, size->getSubGroupSize()))
        throw Unsupported{"a sub-group has 8, 16 or 32 work-items", size->getLocation()};
      note("intel_reqd_sub_group_size(" + std::to_string(size->getSubGroupSize()) + ")");
    }
  }
  return signature;
}

}  // namespace cl2cm::frontend
