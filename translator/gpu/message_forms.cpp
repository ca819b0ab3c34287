#include "translator/gpu/message_forms.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include "translator/gpu/genx_intrinsics.h"

namespace cl2cm::toolchain {
namespace {

using llvm::Instruction;
using llvm::Value;
using namespace llvm::PatternMatch;
using Builder = llvm::IRBuilder<>;

// The operands of scaled messages, and of atomics.
constexpr unsigned kShape = 1;
constexpr unsigned kBase = 4;
constexpr unsigned kOffsets = 5;
constexpr unsigned kData = 6;
constexpr unsigned kAtomicOffsets = 2;
constexpr unsigned kMaxDepth = 12;

bool isRead(const Value* value) { return intrinsicOf(*value).starts_with("rdregioni"); }

bool isDwordAligned(Value* offsets, const llvm::DataLayout& layout, unsigned depth = 0) {
  if (llvm::isa<llvm::UndefValue>(offsets) || llvm::computeKnownBits(offsets, layout).countMinTrailingZeros() >= 2)
    return true;
  auto* in = llvm::dyn_cast<Instruction>(offsets);
  if (in == nullptr || depth > kMaxDepth) return false;
  const auto holds = [&](unsigned index) { return isDwordAligned(in->getOperand(index), layout, depth + 1); };
  if (isRead(in)) return holds(0);
  if (llvm::isa<llvm::SelectInst>(in)) return holds(1) && holds(2);
  return (isRegionAccess(*in) || match(in, m_Add(m_Value(), m_Value()))) && holds(0) && holds(1);
}

// Four times a value that was divided by four, or null.
Value* inBytes(Builder& b, Value* dwords, const llvm::DataLayout& layout) {
  Value* x = nullptr;
  llvm::Constant* step = nullptr;
  if (match(dwords, m_CombineOr(m_UDiv(m_Value(x), m_SpecificInt(4)), m_LShr(m_Value(x), m_SpecificInt(2)))))
    return isDwordAligned(x, layout) ? x : b.CreateAnd(x, ~3U);
  if (match(dwords, m_Add(m_Value(x), m_Constant(step)))) {
    Value* bytes = inBytes(b, x, layout);
    return bytes != nullptr ? b.CreateAdd(bytes, b.CreateShl(step, 2)) : nullptr;
  }
  if (!isRead(dwords)) return nullptr;
  auto* region = llvm::cast<Instruction>(dwords);
  Value* bytes = inBytes(b, region->getOperand(0), layout);
  if (bytes == nullptr) return nullptr;
  region = b.Insert(region->clone());
  region->setOperand(0, bytes);
  return region;
}

void restoreBytes(Builder& b, llvm::CallInst& message, unsigned operand) {
  Value* dwords = nullptr;
  if (!match(message.getArgOperand(operand), m_Mul(m_Value(dwords), m_SpecificInt(4)))) return;
  if (Value* bytes = inBytes(b, dwords, message.getDataLayout())) message.setArgOperand(operand, bytes);
}

void replace(Builder& b, llvm::CallInst& message, llvm::StringRef name, llvm::ArrayRef<Value*> arguments) {
  message.replaceAllUsesWith(callIntrinsic(b, name, message.getType(), arguments));
  message.eraseFromParent();
}

// The data port serves an untyped message by cache lines, and a scattered one lane by lane.
void moveAsDwords(Builder& b, llvm::CallInst& message, llvm::StringRef name) {
  constexpr unsigned kFourBytes = 2;
  constexpr unsigned kFirstChannel = 1;
  llvm::SmallVector<Value*> arguments(message.args());
  if (!match(arguments[kShape], m_SpecificInt(kFourBytes)) || lanesOf(arguments[kData]->getType()) < 8 ||
      !isDwordAligned(arguments[kBase], message.getDataLayout()) ||
      !isDwordAligned(arguments[kOffsets], message.getDataLayout()))
    return;
  arguments[kShape] = b.getInt32(kFirstChannel);
  replace(b, message, name, arguments);
}

void trimAtomic(Builder& b, llvm::CallInst& message, llvm::StringRef name) {
  if (message.use_empty()) message.setArgOperand(message.arg_size() - 1, llvm::UndefValue::get(message.getType()));
  const bool adds = name.starts_with("dword.atomic.add");
  if ((!adds && !name.starts_with("dword.atomic.sub")) || !match(message.getArgOperand(3), m_One())) return;
  llvm::SmallVector<Value*> arguments(message.args());
  arguments.erase(arguments.begin() + 3);
  replace(b, message, adds ? "dword.atomic.inc" : "dword.atomic.dec", arguments);
}

}  // namespace

void chooseMessageForms(llvm::Function& function) {
  for (Instruction& in : llvm::make_early_inc_range(llvm::instructions(function))) {
    const llvm::StringRef name = intrinsicOf(in);
    if (name.empty()) continue;
    auto& message = llvm::cast<llvm::CallInst>(in);
    Builder b(&in);
    if (name.starts_with("gather4.scaled") || name.starts_with("scatter4.scaled")) {
      restoreBytes(b, message, kOffsets);
    } else if (name.starts_with("gather.scaled") || name.starts_with("scatter.scaled")) {
      moveAsDwords(b, message, name.starts_with("gather") ? "gather4.scaled" : "scatter4.scaled");
    } else if (name.starts_with("dword.atomic.")) {
      restoreBytes(b, message, kAtomicOffsets);
      trimAtomic(b, message, name);
    }
  }
}

}  // namespace cl2cm::toolchain
