#include "translator/gpu/genx_intrinsics.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <string>

namespace cl2cm::toolchain {
namespace {

using llvm::StringRef;
using llvm::Type;

// How an intrinsic differs from a plain call. `overloads` lists the types in its name: r for the result, and digits
// for arguments.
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
    {"smulh", "r0"},
    {"umulh", "r0"},
    {"fptosi.sat", "r0"},
    {"fptoui.sat", "r0"},
    {"sstrunc.sat", "r0"},
    {"sutrunc.sat", "r0"},
    {"ustrunc.sat", "r0"},
    {"uutrunc.sat", "r0"},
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
    {"group.id.", ""},
    {"barrier", ""},
    {"fence", ""},
};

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
    callee += "." + mangled(which == 'r' ? result : arguments[which - '0']->getType());
  const auto types = llvm::map_to_vector(arguments, [](llvm::Value* argument) { return argument->getType(); });
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction(callee, llvm::FunctionType::get(result, types, false)),
                            arguments);
}

}  // namespace cl2cm::toolchain
