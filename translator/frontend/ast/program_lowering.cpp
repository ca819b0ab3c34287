#include "translator/frontend/ast/program_lowering.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>

#include <cstring>

#include "common/contract/language_features.h"
#include "translator/frontend/ast/function_lowering.h"
#include "translator/frontend/ast/part_names.h"
#include "translator/frontend/halves.h"
#include "translator/frontend/kernel_arguments.h"
#include "translator/frontend/limits.h"
#include "translator/frontend/symbols.h"

namespace cl2cm::frontend {
namespace {

using clang::QualType;
using ir::Scalar;
using llvm::dyn_cast;

constexpr size_t kMaxArgumentLeaves = 1 << 16;

bool isKernel(const clang::FunctionDecl& function) {
  return function.getMostRecentDecl()->hasAttr<clang::DeviceKernelAttr>();
}

bool isInternal(const clang::FunctionDecl& function) {
  // By C99, a plain `inline` function would need a second definition. Nobody writes one.
  return !isKernel(function) &&
         (!function.isExternallyVisible() || (function.isInlined() && !function.isInlineDefinitionExternallyVisible()));
}

bool appendBits(const clang::APValue& value, std::vector<uint64_t>& bits) {
  if (value.isVector()) {
    for (unsigned i = 0; i < value.getVectorLength(); ++i) {
      if (!appendBits(value.getVectorElt(i), bits)) return false;
    }
  } else if (value.isInt()) {
    bits.push_back(value.getInt().extOrTrunc(64).getZExtValue());
    if (value.getInt().getBitWidth() > 64) bits.push_back(value.getInt().extractBitsAsZExtValue(64, 64));
  } else if (value.isFloat()) {
    bits.push_back(value.getFloat().bitcastToAPInt().getLimitedValue());
  } else if (value.isLValue() && !value.getLValueBase()) {
    bits.push_back(value.getLValueOffset().getQuantity());
  } else {
    return false;
  }
  return true;
}

}  // namespace

void ProgramLowering::run() {
  instructionBudget_ = kMaxInstructions;
  for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
    if (const auto* function = dyn_cast<clang::FunctionDecl>(declaration)) {
      if (!function->doesThisDeclarationHaveABody() || isInternal(*function)) continue;
      locatingErrors(function->getLocation(), [&] { symbolOf(*function); });
    } else if (const auto* variable = dyn_cast<clang::VarDecl>(declaration)) {
      if (variable->isThisDeclarationADefinition() == clang::VarDecl::DeclarationOnly ||
          !variable->isExternallyVisible())
        continue;
      locatingErrors(variable->getLocation(), [&] { symbolOf(*variable); });
    }
  }
  for (; !undefined_.empty(); undefined_.pop_front()) {
    locatingErrors(undefined_.front()->getLocation(), [&] { define(*undefined_.front()); });
  }
  printfTable.storeIn(module_);
  retypeHalves(module_);
}

std::optional<uint32_t> ProgramLowering::indexOf(clang::FileID file) const {
  const auto found = files_.find(file);
  return found == files_.end() ? std::nullopt : std::optional(found->second);
}

ir::Location ProgramLowering::locate(clang::SourceLocation where) {
  if (settings.library || where.isInvalid()) return {};
  const clang::SourceManager& sources = context.getSourceManager();
  where = sources.getExpansionLoc(where);
  const auto [file, offset] = sources.getDecomposedLoc(where);
  const auto [entry, isNew] = files_.try_emplace(file, module_.files.size());
  if (isNew) module_.files.push_back(sources.getFilename(where).str());
  const unsigned line = sources.getLineNumber(file, offset);
  return {entry->second, line, sources.getColumnNumber(file, offset)};
}

std::string ProgramLowering::symbolOf(const clang::FunctionDecl& function) {
  if (const auto known = functions_.find(function.getCanonicalDecl()); known != functions_.end()) return known->second;
  std::string symbol = function.getNameAsString();
  if (isKernel(function)) {
    symbol = kernelBodySymbol(symbol);
  } else if (settings.library || function.hasAttr<clang::OverloadableAttr>()) {
    if (!settings.library) symbol += ".overload";
    for (const clang::ParmVarDecl* parameter : function.parameters()) {
      const QualType type = parameter->getType();
      symbol += "." + types.describe(type).spelling();
      // The library leaves out the access of an image, but a program may overload on it.
      if (type->isImageType() && !settings.library)
        symbol += std::to_string(type->castAs<clang::BuiltinType>()->getKind());
    }
  }
  if (const clang::FunctionDecl* definition = function.getDefinition()) undefined_.push_back(definition);
  return functions_[function.getCanonicalDecl()] = symbol;
}

void ProgramLowering::define(const clang::FunctionDecl& declaration) {
  if (!declaration.doesThisDeclarationHaveABody()) throw Unsupported{"function aliases are not supported"};
  ir::Function& function = module_.addFunction(symbolOf(declaration));
  function.location = locate(declaration.getLocation());
  function.internal = isInternal(declaration);
  if (!settings.library) function.sourceName = declaration.getNameAsString();
  FunctionLowering lowering(*this, function);
  lowering.lower(declaration);
  instructionBudget_ -= std::min(instructionBudget_, lowering.emitter().emittedCount());
  if (isKernel(declaration)) defineEntry(declaration, function);
}

void ProgramLowering::defineEntry(const clang::FunctionDecl& kernel, const ir::Function& body) {
  module_.kernels.push_back(types.signatureOf(kernel));
  ir::Function& entry = module_.addFunction(kernel.getNameAsString());
  entry.sourceName = entry.name;
  entry.location = body.location;
  Emitter b(entry, {});
  b.location = body.location;
  ir::Values arguments;
  for (uint32_t index = 0; index < kernel.getNumParams(); ++index) {
    const clang::ParmVarDecl& parameter = *kernel.getParamDecl(index);
    const QualType type = parameter.getType();
    const auto leaves = types.leavesOf(type, kMaxArgumentLeaves);
    if (!leaves) throw Unsupported{"this argument is too large to pass by value", parameter.getLocation()};
    Place copy;
    if (Types::isAggregate(type)) {
      copy = b.allocate(types.sizeOf(type), types.alignmentOf(type), parameter.getNameAsString());
      nameParts(types, type, *copy.base);
    }
    const ArgInfo& arg = module_.kernels.back().args[index];
    llvm::append_range(arguments, emitArgument(b, arg, index, *leaves, copy, partNames(types, type)));
  }
  b.call(body.name, std::move(arguments), {});
  b.yield({});
}

std::optional<std::vector<uint64_t>> ProgramLowering::evaluate(const clang::Expr& expr) const {
  clang::Expr::EvalResult result;
  std::vector<uint64_t> bits;
  if (!expr.EvaluateAsRValue(result, context) || result.HasSideEffects || !appendBits(result.Val, bits))
    return std::nullopt;
  return bits;
}

void ProgramLowering::forEachPart(const clang::Expr& initializer, QualType type, int64_t offset,
                                  PartVisitor visit) const {
  const clang::Expr* expr = initializer.IgnoreParens();
  if (const auto* wrapper = dyn_cast<clang::FullExpr>(expr))
    return forEachPart(*wrapper->getSubExpr(), type, offset, visit);
  if (llvm::isa<clang::NoInitExpr>(expr)) return;
  if (llvm::isa<clang::ImplicitValueInitExpr>(expr)) return visit(nullptr, type, offset);
  if (!Types::isAggregate(type)) return visit(expr, type, offset);
  if (const auto* update = dyn_cast<clang::DesignatedInitUpdateExpr>(expr)) {
    forEachPart(*update->getBase(), type, offset, visit);
    return forEachPart(*update->getUpdater(), type, offset, visit);
  }
  if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(expr->IgnoreParenImpCasts())) {
    return forEachPart(*literal->getInitializer(), type, offset, visit);
  }
  const auto* list = dyn_cast<clang::InitListExpr>(expr);
  if (list == nullptr) return visit(expr, type, offset);
  if (list->isStringLiteralInit() || list->isTransparent()) return forEachPart(*list->getInit(0), type, offset, visit);

  const unsigned given = list->getNumInits();
  if (const auto* array = context.getAsConstantArrayType(type)) {
    const QualType element = array->getElementType();
    const int64_t stride = types.sizeOf(element);
    for (unsigned i = 0; i < given; ++i) forEachPart(*list->getInit(i), element, offset + i * stride, visit);
    if (given >= array->getZExtSize() || llvm::isa_and_nonnull<clang::NoInitExpr>(list->getArrayFiller())) return;
    const llvm::APInt rest(64, array->getZExtSize() - given);
    visit(nullptr, context.getConstantArrayType(element, rest, nullptr, clang::ArraySizeModifier::Normal, 0),
          offset + given * stride);
  } else if (type->isUnionType()) {
    const clang::FieldDecl* field = list->getInitializedFieldInUnion();
    const bool hasValue = field != nullptr && given != 0;
    if (!hasValue || types.sizeOf(field->getType()) < types.sizeOf(type)) visit(nullptr, type, offset);
    if (hasValue) forEachPart(*list->getInit(0), field->getType(), offset, visit);
  } else if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
    for (const clang::FieldDecl* field : record->fields()) {
      const int64_t at = offset + types.offsetOf(field);
      if (field->getFieldIndex() >= given) {
        visit(nullptr, field->getType(), at);
      } else {
        forEachPart(*list->getInit(field->getFieldIndex()), field->getType(), at, visit);
      }
    }
  } else if (given != 0) {
    throw Unsupported{"flexible array members cannot be initialised", list->getBeginLoc()};
  }
}

std::optional<ir::StoredAddress> ProgramLowering::addressIn(const clang::Expr& expr) {
  clang::Expr::EvalResult result;
  if (!expr.EvaluateAsRValue(result, context) || !result.Val.isLValue() || types.sizeOf(expr.getType()) != 8)
    return std::nullopt;
  const clang::APValue::LValueBase base = result.Val.getLValueBase();
  const std::string* symbol = nullptr;
  if (const auto* variable = llvm::dyn_cast_or_null<clang::VarDecl>(base.dyn_cast<const clang::ValueDecl*>()))
    symbol = symbolOf(*variable);
  if (const auto* text = llvm::dyn_cast_or_null<clang::StringLiteral>(base.dyn_cast<const clang::Expr*>()))
    symbol = &symbolOf(*text);
  if (symbol == nullptr) return std::nullopt;
  return ir::StoredAddress{static_cast<uint64_t>(result.Val.getLValueOffset().getQuantity()), *symbol};
}

std::optional<std::vector<uint8_t>> ProgramLowering::bytesOf(const clang::Expr* initializer, QualType type,
                                                             std::vector<ir::StoredAddress>* addresses) {
  const auto size = static_cast<uint64_t>(types.sizeOf(type));
  constantBytes_ += std::min(size, kMaxVariableBytes + 1);
  if (constantBytes_ > kMaxVariableBytes) {
    throw Unsupported{"the program has more than " + std::to_string(kMaxVariableBytes >> 20) + " MiB of variables"};
  }
  std::vector<uint8_t> bytes(std::max<uint64_t>(size, 1));
  bool isKnown = true;
  const auto put = [&](const clang::Expr* part, QualType partType, int64_t offset) {
    const auto partSize = static_cast<size_t>(types.sizeOf(partType));
    if (part == nullptr) {
      std::fill_n(bytes.begin() + offset, partSize, 0);
    } else if (const auto* text = dyn_cast<clang::StringLiteral>(part)) {
      std::ranges::copy(text->getBytes().take_front(partSize), bytes.begin() + offset);
    } else if (const auto bits = isKnown ? evaluate(*part) : std::nullopt) {
      const size_t elementBytes = partType->isVectorType() ? types.numberOf(partType).elementBytes() : partSize;
      for (const uint64_t element : *bits) {
        for (size_t i = 0; i < std::min<size_t>(elementBytes, 8); ++i)
          bytes[offset++] = static_cast<uint8_t>(element >> 8 * i);
      }
    } else if (const auto address = addresses != nullptr ? addressIn(*part) : std::nullopt) {
      std::memcpy(&bytes[offset], &address->offset, sizeof address->offset);
      addresses->push_back({static_cast<uint64_t>(offset), address->symbol});
    } else {
      isKnown = false;
    }
  };
  if (initializer != nullptr) forEachPart(*initializer, type, 0, put);
  return isKnown ? std::optional(std::move(bytes)) : std::nullopt;
}

std::string ProgramLowering::inventName(const std::string& stem) const {
  return stem + "." + std::to_string(variables_.size() + strings_.size());
}

const std::string& ProgramLowering::symbolOf(const clang::StringLiteral& literal) {
  const auto [entry, isNew] = strings_.try_emplace(&literal);
  if (isNew) {
    entry->second = inventName("string");
    std::vector<uint8_t> bytes = *bytesOf(&literal, literal.getType());
    module_.globals.push_back({.name = entry->second,
                               .sourceName = "text",
                               .size = bytes.size(),
                               .alignment = literal.getCharByteWidth(),
                               .bytes = std::move(bytes),
                               .internal = true});
  }
  return entry->second;
}

const std::string* ProgramLowering::symbolOf(const clang::VarDecl& variable) {
  const auto [entry, isNew] = variables_.try_emplace(variable.getCanonicalDecl());
  std::optional<std::string>& symbol = entry->second;
  if (!isNew) return symbol ? &*symbol : nullptr;

  const clang::VarDecl* definition = variable.getDefinition();
  if (definition == nullptr) definition = const_cast<clang::VarDecl&>(variable).getActingDefinition();
  const std::string sourceName = variable.getNameAsString();
  const bool isInFunction = variable.isLocalVarDecl() && !variable.isLocalExternDecl();
  const std::string name = isInFunction       ? inventName(sourceName)
                           : settings.library ? sourceName + ".library"
                                              : sourceName;
  if (definition == nullptr) return &symbol.emplace(name);

  const QualType type = definition->getType();
  if (type->isSamplerT()) return nullptr;
  ir::GlobalVariable global{.name = name,
                            .sourceName = sourceName,
                            .space = Types::spaceOf(type),
                            .size = static_cast<uint64_t>(std::max<int64_t>(types.sizeOf(type), 1)),
                            .alignment = static_cast<uint32_t>(context.getDeclAlign(definition).getQuantity()),
                            .element = types.grainOf(type),
                            .internal = !definition->isExternallyVisible()};
  if (global.space == ir::Space::Global) {
    // Its initial value may be its own address.
    symbol = name;
    auto bytes = bytesOf(definition->getInit(), type, &global.addresses);
    if (!bytes) throw Unsupported{"this initial value is not supported", definition->getLocation()};
    if (type.isConstant(context)) global.space = ir::Space::Constant;
    if (definition->hasInit() || global.space == ir::Space::Constant) global.bytes = std::move(*bytes);
  } else if (global.space == ir::Space::Constant) {
    auto bytes = bytesOf(definition->getInit(), type);
    if (!bytes) return nullptr;
    global.bytes = std::move(*bytes);
  } else if (global.space != ir::Space::Local) {
    throw Unsupported{"a variable that outlives a call must be global or constant", variable.getLocation()};
  }
  module_.globals.push_back(std::move(global));
  return &symbol.emplace(name);
}

}  // namespace cl2cm::frontend
