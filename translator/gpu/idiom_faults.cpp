// Intel's back end first runs LLVM's combiner, which makes intrinsics of idioms such as a swap of bytes, and then
// crashes on some of those or gets them wrong. The same combiner, run on a copy, shows where.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "translator/gpu/fault_kinds.h"
#include "translator/gpu/genx_intrinsics.h"

namespace cl2cm::toolchain {
namespace {

using llvm::Instruction;
using llvm::Value;
using namespace llvm::PatternMatch;

// An idiom that is broken up may leave one that is a bit shorter.
constexpr unsigned kMostRounds = 64;
constexpr const char* kExtensionMark = "cl2cm.extension";
constexpr const char* kMagnitudeMark = "cl2cm.magnitude";

bool hasNoInstruction(const Instruction& in) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&in);
  switch (call != nullptr ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic) {
    case llvm::Intrinsic::bswap:
    case llvm::Intrinsic::copysign:
    case llvm::Intrinsic::sadd_sat:
    case llvm::Intrinsic::ssub_sat:
    case llvm::Intrinsic::usub_sat: return true;
    case llvm::Intrinsic::bitreverse: return !llvm::is_contained({8U, 16U, 32U}, in.getType()->getScalarSizeInBits());
    default: return llvm::isa<llvm::WithOverflowInst>(in);
  }
}

// Recent back ends let the combiner see through these.
Value* asPlainExtreme(Instruction& in, llvm::IRBuilder<>& builder) {
  if (!isExtreme(in) || in.getType() != in.getOperand(0)->getType()) return nullptr;
  return builder.CreateBinaryIntrinsic(
      llvm::Intrinsic::lookupIntrinsicID(("llvm." + intrinsicOf(in).take_front(4)).str()), in.getOperand(0),
      in.getOperand(1));
}

// The images follow each replacement, and are null for what is gone.
std::unique_ptr<llvm::Module> combinedCopy(const llvm::Module& module, llvm::ValueToValueMapTy& images) {
  std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module, images);
  for (llvm::Function& function : *copy) replaceEach(function, asPlainExtreme);
  runPasses(*copy, "function(instcombine<no-verify-fixpoint>)");
  return copy;
}

// The instructions whose values the combiner would compute with such intrinsics.
llvm::SetVector<Instruction*> findIdioms(llvm::Module& module) {
  llvm::ValueToValueMapTy images;
  const std::unique_ptr<llvm::Module> copy = combinedCopy(module, images);
  llvm::DenseMap<const Value*, Instruction*> originals;
  for (llvm::Function& function : module) {
    for (Instruction& in : llvm::instructions(function)) originals.try_emplace(images.lookup(&in), &in);
  }
  llvm::SetVector<const Value*> made;
  for (const llvm::Function& function : *copy) {
    for (const Instruction& in : llvm::instructions(function)) {
      if (hasNoInstruction(in)) made.insert(&in);
    }
  }
  llvm::SetVector<Instruction*> idioms;
  for (size_t i = 0; i < made.size(); ++i) {
    Instruction* original = originals.lookup(made[i]);
    if (original == nullptr) made.insert_range(made[i]->users());
    while (llvm::isa_and_nonnull<llvm::CastInst>(original))
      original = llvm::dyn_cast<Instruction>(original->getOperand(0));
    if (original != nullptr && !hasNoInstruction(*original)) idioms.insert(original);
  }
  return idioms;
}

// The back end makes an extension of a shift up and down again.
bool extendsSign(const Value& value) {
  const Value* count = nullptr;
  return llvm::isa<llvm::SExtInst>(value) || match(&value, m_AShr(m_Shl(m_Value(), m_Value(count)), m_Deferred(count)));
}

bool hasMark(const Value& value, const char* mark) {
  const auto* in = llvm::dyn_cast<Instruction>(&value);
  return in != nullptr && in->hasMetadata(mark);
}

}  // namespace

void markIdioms(llvm::Module& module) {
  llvm::ValueToValueMapTy images;
  const std::unique_ptr<llvm::Module> copy = combinedCopy(module, images);
  llvm::MDNode* mark = llvm::MDNode::get(module.getContext(), {});
  for (llvm::Function& function : module) {
    for (Instruction& in : llvm::instructions(function)) {
      const Value* image = images.lookup(&in);
      if (image == nullptr) continue;
      if (extendsSign(*image)) in.setMetadata(kExtensionMark, mark);
      if (match(image, m_ZExtOrSelf(m_Intrinsic<llvm::Intrinsic::abs>()))) in.setMetadata(kMagnitudeMark, mark);
    }
  }
}

bool isSignExtension(const Value& value) { return extendsSign(value) || hasMark(value, kExtensionMark); }

bool isIntegerMagnitude(const Value& value) {
  return intrinsicOf(value).starts_with("absi") || hasMark(value, kMagnitudeMark);
}

void avoidIdiomFaults(llvm::Module& module) {
  for (unsigned round = 0; round < kMostRounds; ++round) {
    const llvm::SetVector<Instruction*> idioms = findIdioms(module);
    if (idioms.empty()) return;
    for (Instruction* idiom : idioms) {
      for (llvm::Use& operand : idiom->operands()) {
        const bool isFixed = llvm::isa<llvm::Constant>(operand) && !llvm::isa<llvm::SelectInst>(idiom);
        if (!isFixed && operand->getType()->getScalarSizeInBits() > 1) hide(operand);
      }
    }
  }
}

}  // namespace cl2cm::toolchain
