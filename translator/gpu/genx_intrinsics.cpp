#include "translator/gpu/genx_intrinsics.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <algorithm>
#include <string>

namespace cl2cm::toolchain {
namespace {

using llvm::StringRef;
using llvm::Type;

// How an intrinsic differs from a plain call. `overloads` lists the types in its name: r for the result, and hex
// digits for arguments.
struct Intrinsic {
  StringRef name;  // with a final dot, all that start so
  StringRef overloads;
  MaskArgument firstArgument = MaskArgument::None;
};

// Any other is overloaded on its result alone.
constexpr Intrinsic kIntrinsics[] = {
    {"rdregioni", "r04"},
    {"rdregionf", "r04"},
    {"wrregioni", "r157"},
    {"wrregionf", "r157"},
    {"any", "0", MaskArgument::Plain},
    {"all", "0", MaskArgument::Plain},
    {"fmin", "r0"},
    {"fmax", "r0"},
    {"smin", "r0"},
    {"smax", "r0"},
    {"umin", "r0"},
    {"umax", "r0"},
    {"cbit", "r0"},
    {"ssmul", "r0"},
    {"uushl", "r0"},
    {"smulh", "r0"},
    {"umulh", "r0"},
    {"fptosi.sat", "r0"},
    {"fptoui.sat", "r0"},
    {"sstrunc.sat", "r0"},
    {"sutrunc.sat", "r0"},
    {"ustrunc.sat", "r0"},
    {"uutrunc.sat", "r0"},
    {"sample", "r3"},
    {"oword.st", "2"},
    {"media.st", "6"},
    {"gather.scaled", "r05", MaskArgument::Predicate},
    {"gather4.scaled", "r05", MaskArgument::Predicate},
    {"scatter.scaled", "056", MaskArgument::Predicate},
    {"scatter4.scaled", "056", MaskArgument::Predicate},
    {"dword.atomic.inc", "r0", MaskArgument::Predicate},
    {"dword.atomic.dec", "r0", MaskArgument::Predicate},
    {"dword.atomic.cmpxchg", "r0", MaskArgument::Predicate},
    {"dword.atomic.", "r02", MaskArgument::Predicate},
    {"lsc.load.", "r0a", MaskArgument::Predicate},
    {"lsc.store.", "0ab", MaskArgument::Predicate},
    {"lsc.xatomic.", "r0a", MaskArgument::Predicate},
    {"svm.gather", "r02", MaskArgument::Predicate},
    {"svm.scatter", "023", MaskArgument::Predicate},
    {"svm.atomic.", "r01", MaskArgument::Predicate},
    {"group.id.", ""},
    {"barrier", ""},
    {"fence", ""},
};

constexpr StringRef kPure[] = {"smin", "smax", "umin", "umax", "smulh", "umulh", "inv", "sqrt", "group.id.x"};

Intrinsic formOf(StringRef name) {
  const Intrinsic* known = std::ranges::find_if(kIntrinsics, [&](const Intrinsic& entry) {
    return entry.name.ends_with(".") ? name.starts_with(entry.name) : name == entry.name;
  });
  return known != std::end(kIntrinsics) ? *known : Intrinsic{name, "r"};
}

std::string mangled(const Type* type) {
  return (lanesOf(type) != 0 ? "v" + std::to_string(lanesOf(type)) : "") + (type->isFPOrFPVectorTy() ? "f" : "i") +
         std::to_string(type->getScalarSizeInBits());
}

}  // namespace

unsigned lanesOf(const Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? vector->getNumElements() : 0;
}

MaskArgument maskArgumentOf(StringRef name) { return formOf(name).firstArgument; }

llvm::Value* callIntrinsic(llvm::IRBuilder<>& builder, StringRef name, Type* result,
                           llvm::ArrayRef<llvm::Value*> arguments) {
  std::string callee = ((name == "fma" ? "llvm." : "llvm.genx.") + name).str();
  for (const char which : formOf(name).overloads)
    callee += "." + mangled(which == 'r' ? result : arguments[llvm::hexDigitValue(which)]->getType());
  const auto types = llvm::map_to_vector(arguments, [](llvm::Value* argument) { return argument->getType(); });
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::CallInst* call =
      builder.CreateCall(module.getOrInsertFunction(callee, llvm::FunctionType::get(result, types, false)), arguments);
  // This lets LLVM merge and drop them.
  if (isRegionAccess(*call) || llvm::is_contained(kPure, name)) {
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    call->addFnAttr(llvm::Attribute::WillReturn);
  }
  return call;
}

StringRef intrinsicOf(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  StringRef name = call != nullptr ? call->getCalledOperand()->getName() : "";
  return name.consume_front("llvm.genx.") ? name : "";
}

bool isRegionAccess(const llvm::Value& value) {
  return intrinsicOf(value).starts_with("rdregion") || intrinsicOf(value).starts_with("wrregion");
}

bool isExtreme(const llvm::Value& value) {
  return llvm::is_contained({"umin", "umax", "smin", "smax"}, intrinsicOf(value).take_front(4));
}

llvm::Value* readRegion(llvm::IRBuilder<>& builder, llvm::Value* whole, Type* result, RegionShape shape,
                        llvm::Value* offset) {
  return callIntrinsic(builder, result->isFPOrFPVectorTy() ? "rdregionf" : "rdregioni", result,
                       {whole, builder.getInt32(shape.rowStride), builder.getInt32(shape.width),
                        builder.getInt32(shape.stride), offset, llvm::UndefValue::get(builder.getInt32Ty())});
}

// No thread space has 2^31 groups in a row.
void runPasses(llvm::Module& module, const char* pipeline) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  llvm::cantFail(llvm::unwrap(LLVMRunPasses(llvm::wrap(&module), pipeline, nullptr, options)));
  LLVMDisposePassBuilderOptions(options);
}

llvm::Value* hiddenZero(llvm::IRBuilder<>& builder) {
  llvm::Value* sign = builder.CreateLShr(callIntrinsic(builder, "group.id.x", builder.getInt32Ty(), {}), 31);
  // The product keeps its upper bits unknown too.
  return callIntrinsic(builder, "ssmul", sign->getType(), {sign, builder.getInt32(3)});
}

llvm::Value* writeRegion(llvm::IRBuilder<>& builder, llvm::Value* whole, llvm::Value* part, RegionShape shape,
                         llvm::Value* offset, llvm::Value* mask) {
  return callIntrinsic(
      builder, part->getType()->isFPOrFPVectorTy() ? "wrregionf" : "wrregioni", whole->getType(),
      {whole, part, builder.getInt32(shape.rowStride), builder.getInt32(shape.width), builder.getInt32(shape.stride),
       offset, llvm::UndefValue::get(builder.getInt32Ty()), mask != nullptr ? mask : builder.getTrue()});
}

llvm::Value* multiplyHigh(llvm::IRBuilder<>& builder, llvm::Value* a, llvm::Value* b, bool isSigned) {
  return callIntrinsic(builder, isSigned ? "smulh" : "umulh", a->getType(), {a, b});
}

}  // namespace cl2cm::toolchain
