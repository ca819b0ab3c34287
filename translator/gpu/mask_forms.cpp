#include "translator/gpu/mask_forms.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ValueHandle.h>

#include <optional>
#include <vector>

#include "translator/gpu/genx_intrinsics.h"

namespace cl2cm::toolchain {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;
using namespace llvm::PatternMatch;
using Builder = llvm::IRBuilder<>;

bool isPredicate(const Value* value) { return value->getType()->isIntOrIntVectorTy(1); }
bool fillsFlags(const Value* value) { return llvm::is_contained({8U, 16U, 32U}, lanesOf(value->getType())); }

// Clang makes -1 of a true comparison, and cm/cm.h keeps its lowest bit.
void extendWithZeros(Instruction& in) {
  Value* bits = nullptr;
  if (!match(&in, m_And(m_Value(bits), m_One()))) return;
  while (!isPredicate(bits) && isa<llvm::TruncInst, llvm::SExtInst>(bits))
    bits = llvm::cast<Instruction>(bits)->getOperand(0);
  if (isPredicate(bits)) in.replaceAllUsesWith(Builder(&in).CreateZExt(bits, in.getType()));
}

// The operands whose elements pass into the result, unchanged or through logic.
llvm::SmallVector<Value*> sourcesOf(Instruction& in) {
  if (isa<llvm::SelectInst>(in)) return {in.getOperand(1), in.getOperand(2)};
  if (isa<llvm::PHINode>(in)) return llvm::to_vector(in.operand_values());
  if (isa<llvm::ZExtInst, llvm::TruncInst, llvm::ExtractElementInst>(in) || intrinsicOf(in).starts_with("rdregioni"))
    return {in.getOperand(0)};
  if (in.isBitwiseLogicOp() || isa<llvm::InsertElementInst, llvm::ShuffleVectorInst>(in) || isRegionAccess(in))
    return {in.getOperand(0), in.getOperand(1)};
  return {};
}

class MaskConverter {
 public:
  explicit MaskConverter(llvm::Function& function) : function_(function) {}

  void run() {
    for (Instruction& in : llvm::instructions(function_)) extendWithZeros(in);
    findMasks();
    for (Instruction* mask : masks_) {
      if (Value* source = nullptr; match(mask, m_And(m_Value(source), m_One())) && isMask(source))
        mask->replaceAllUsesWith(source);
    }
    std::vector<llvm::ICmpInst*> tests;
    for (Instruction& in : llvm::instructions(function_)) {
      auto* test = dyn_cast<llvm::ICmpInst>(&in);
      if (test != nullptr && test->isEquality() && fillsFlags(test) && match(test->getOperand(1), m_Zero()) &&
          stemsFromPredicates(test->getOperand(0)))
        tests.push_back(test);
    }
    for (llvm::ICmpInst* test : tests) {
      Value* holds = predicateOf(test->getOperand(0));
      test->replaceAllUsesWith(test->getPredicate() == llvm::CmpInst::ICMP_NE ? holds : Builder(test).CreateNot(holds));
    }
  }

 private:
  bool isMask(Value* value) const {
    if (auto* in = dyn_cast<Instruction>(value)) return isPredicate(in) || masks_.contains(in);
    return isa<llvm::UndefValue>(value) ||
           match(value, m_CheckedInt([](const llvm::APInt& number) { return number.ule(1); }));
  }

  // Whatever might be one is, until an operand shows that it is not. That lets a mask depend on itself.
  void findMasks() {
    for (Instruction& in : llvm::instructions(function_)) {
      if (in.getType()->isIntOrIntVectorTy() && !isPredicate(&in) && !sourcesOf(in).empty()) masks_.insert(&in);
    }
    std::vector<Instruction*> work(masks_.begin(), masks_.end());
    while (!work.empty()) {
      Instruction* in = work.back();
      work.pop_back();
      if (llvm::all_of(sourcesOf(*in), [&](Value* source) { return isMask(source); }) || !masks_.erase(in)) continue;
      for (llvm::User* user : in->users()) {
        if (masks_.contains(llvm::cast<Instruction>(user))) work.push_back(llvm::cast<Instruction>(user));
      }
    }
  }

  // The back end combines flags through words, unless each comes straight from a comparison.
  bool stemsFromPredicates(Value* value, unsigned depth = 0) const {
    constexpr unsigned kMaxDepth = 8;
    auto* in = dyn_cast<Instruction>(value);
    if (isPredicate(value) || in == nullptr || depth > kMaxDepth) return isPredicate(value);
    const auto holds = [&](Value* source) { return stemsFromPredicates(source, depth + 1); };
    return (isa<llvm::ZExtInst, llvm::TruncInst>(in) || in->isBitwiseLogicOp() || sliceStart(*in)) &&
           llvm::all_of(sourcesOf(*in), holds);
  }

  Value* predicateOf(Value* mask) {
    if (isPredicate(mask)) return mask;
    if (const auto known = predicates_.find(mask); known != predicates_.end()) return known->second;
    auto& in = *llvm::cast<Instruction>(mask);
    Builder b(&in);
    Value* predicate = predicateOf(in.getOperand(0));
    if (in.isBitwiseLogicOp()) {
      predicate =
          b.CreateBinOp(static_cast<Instruction::BinaryOps>(in.getOpcode()), predicate, predicateOf(in.getOperand(1)));
    } else if (const std::optional<unsigned> first = sliceStart(in)) {
      predicate = b.CreateShuffleVector(predicate, llvm::createSequentialMask(*first, lanesOf(in.getType()), 0));
    }
    return predicates_[mask] = predicate;
  }

  // An instruction can start at a half or a quarter of a flag register.
  static std::optional<unsigned> sliceStart(Instruction& in) {
    const unsigned lanes = lanesOf(in.getType());
    uint64_t bytes = 0;
    if (!intrinsicOf(in).starts_with("rdregioni") || !fillsFlags(in.getOperand(0)) ||
        !match(in.getOperand(2), m_SpecificInt(lanes)) || !match(in.getOperand(3), m_One()) ||
        !match(in.getOperand(4), m_ConstantInt(bytes)))
      return std::nullopt;
    const unsigned first = 8 * bytes / in.getType()->getScalarSizeInBits();
    return first % lanes == 0 && first < lanesOf(in.getOperand(0)->getType()) ? std::optional(first) : std::nullopt;
  }

  llvm::Function& function_;
  llvm::DenseSet<Instruction*> masks_;  // integers that are 0 or 1
  llvm::DenseMap<Value*, llvm::TrackingVH<Value>> predicates_;
};

}  // namespace

void simplifyMasks(llvm::Function& function) { MaskConverter(function).run(); }

}  // namespace cl2cm::toolchain
