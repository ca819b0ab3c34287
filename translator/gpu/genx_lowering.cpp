#include "translator/gpu/genx_lowering.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "translator/gpu/divisions.h"
#include "translator/gpu/genx_intrinsics.h"
#include "translator/gpu/loop_forms.h"
#include "translator/gpu/mask_forms.h"
#include "translator/gpu/message_forms.h"
#include "translator/gpu/operand_forms.h"
#include "translator/gpu/wide_integers.h"

namespace cl2cm::toolchain {
namespace {

using llvm::BasicBlock;
using llvm::dyn_cast;
using llvm::isa;
using llvm::StringRef;
using llvm::Type;
using llvm::Value;
using Values = llvm::SmallVector<Value*, 8>;

// In the order of cm_detail::AtomicOp.
constexpr const char* kAtomics[] = {"add",     "sub", "inc", "dec", "min",  "max", "xchg",
                                    "cmpxchg", "and", "or",  "xor", "imin", "imax"};

unsigned elementBytes(const Type* type) { return type->getScalarSizeInBits() / 8; }

// The unqualified name of a C++ function that is global, or lies directly in the namespace that `prefix` mangles.
StringRef nameAfter(StringRef prefix, const llvm::Function& function) {
  StringRef name = function.getName();
  size_t length = 0;
  return name.consume_front(prefix) && !name.consumeInteger(10, length) ? name.take_front(length) : "";
}

// LLVM keeps `a && b` a select in case b is poison, and the back end then spends an instruction on each. SPIR-V carries
// no flags that promise anything, so only a shift by too much could make it so.
void joinConditions(llvm::BasicBlock& block) {
  using namespace llvm::PatternMatch;
  for (llvm::Instruction& in : llvm::make_early_inc_range(block)) {
    if (in.isShift() && !isa<llvm::Constant>(in.getOperand(1)) &&
        !match(in.getOperand(1), m_And(m_Value(), m_Constant())))
      return;
    Value* a = nullptr;
    Value* b = nullptr;
    if (!isa<llvm::SelectInst>(in) || !match(&in, m_LogicalOp(m_Value(a), m_Value(b)))) continue;
    llvm::IRBuilder<> builder(&in);
    in.replaceAllUsesWith(match(&in, m_LogicalAnd()) ? builder.CreateAnd(a, b) : builder.CreateOr(a, b));
    in.eraseFromParent();
  }
}

class KernelLowering {
 public:
  KernelLowering(llvm::Function& kernel, const CmContract& contract)
      : kernel_(kernel), contract_(contract), b_(kernel.getContext()) {}

  // Blocks are visited along the edges, so that each knows the SIMD_IFs around it.
  void run() {
    llvm::SmallPtrSet<BasicBlock*, 32> seen;
    std::vector<std::pair<BasicBlock*, std::vector<Scope>>> work{{&kernel_.getEntryBlock(), {}}};
    while (!work.empty()) {
      BasicBlock* block = work.back().first;
      scopes_ = std::move(work.back().second);
      work.pop_back();
      for (llvm::Instruction& in : llvm::make_early_inc_range(*block)) lower(in);
      for (BasicBlock* next : llvm::successors(block)) {
        if (seen.insert(next).second) work.emplace_back(next, scopes_);
      }
    }
  }

 private:
  struct Scope {
    Value* condition;
    Value* active;
  };

  // A variable, and a byte offset into it.
  struct Root {
    Value* address;
    Type* stored;
    Value* offset;
  };

  [[noreturn]] void fail(const llvm::Twine& why) const {
    throw ToolchainError(("kernel " + contract_.kernel + ": " + why).str());
  }

  void lower(llvm::Instruction& in) {
    b_.SetInsertPoint(&in);
    Value* result = nullptr;
    if (isa<llvm::LoadInst, llvm::StoreInst>(in)) {
      const std::optional<Root> root = elementAt(llvm::getLoadStorePointerOperand(&in), llvm::getLoadStoreType(&in));
      if (!root) return;
      if (isa<llvm::LoadInst>(in)) result = readRegion(*root, {}, in.getType());
      if (isa<llvm::StoreInst>(in)) writeRegion(*root, {}, in.getOperand(0));
    } else if (auto* call = dyn_cast<llvm::CallInst>(&in); call != nullptr && !isa<llvm::IntrinsicInst>(call)) {
      result = lowerCall(*call);
    } else if (!isa<llvm::NoAliasScopeDeclInst>(in)) {
      return;
    }
    if (result != nullptr) in.replaceAllUsesWith(result);
    in.eraseFromParent();
  }

  Value* lowerCall(llvm::CallInst& call) {
    const llvm::Function* callee = call.getCalledFunction();
    if (callee == nullptr) fail("it calls a function through a pointer");
    StringRef primitive = nameAfter("_ZN9cm_detail", *callee);
    Values operands(call.args());
    if (primitive.consume_front("pseudo_")) return lowerPseudo(primitive, call.getType(), operands);
    if (!primitive.consume_front("genx_"))
      fail("it calls " + callee->getName() + ", which is recursive or not defined");
    std::string name = primitive.str();
    std::ranges::replace(name, '_', '.');
    if (name == "dword.atomic" || name == "svm.atomic") {
      name += std::string(".") + kAtomics[constant(operands[0])];
      operands.erase(operands.begin());
    }
    const bool isLscBlock = name.starts_with("lsc.") && lanesOf(operands[0]->getType()) == 1;
    if (!scopes_.empty() &&
        (isLscBlock || name.starts_with("oword") || name.starts_with("media") || name == "sample" || name == "barrier"))
      fail("block I/O and barriers are not allowed inside SIMD_IF");
    return intrinsic(name, call.getType(), operands);
  }

  Value* lowerPseudo(StringRef name, Type* type, const Values& operands) {
    if (name == "read_region") return readRegion(rootOf(operands), regionOf(operands, type), type);
    if (name == "select") return b_.CreateSelect(b_.CreateIsNotNull(operands[0]), operands[1], operands[2]);
    if (name == "undefined") return llvm::UndefValue::get(type);
    if (name == "simd_enter") return openScope(b_.CreateIsNotNull(operands[0]));
    if (name == "simd_flip") return openScope(b_.CreateNot(closeScope().condition));
    if (name == "pack") {
      Type* bits = b_.getIntNTy(lanesOf(operands[0]->getType()));
      return b_.CreateZExt(b_.CreateBitCast(b_.CreateIsNotNull(operands[0]), bits), type);
    }
    if (name == "element") {
      Value* address = b_.Insert(llvm::GetElementPtrInst::Create(b_.getInt8Ty(), operands[0], {operands[3]}));
      elements_.try_emplace(address, rootOf(operands));
      return address;
    }
    if (name == "write_region") writeRegion(rootOf(operands), regionOf(operands, operands[7]->getType()), operands[7]);
    if (name == "simd_leave") closeScope();
    if (name == "slm_init") {
      const auto* bytes = dyn_cast<llvm::ConstantInt>(operands[0]);
      if (bytes == nullptr || bytes->getZExtValue() > contract_.slmBytes)
        fail("cm_slm_init needs a constant of at most the contract's slm=" + llvm::Twine(contract_.slmBytes));
    }
    return nullptr;
  }

  Value* intrinsic(StringRef name, Type* type, Values arguments) {
    const MaskArgument mask = maskArgumentOf(name);
    if (mask != MaskArgument::None && !arguments[0]->getType()->isIntOrIntVectorTy(1))
      arguments[0] = b_.CreateIsNotNull(arguments[0]);
    if (mask == MaskArgument::Predicate) arguments[0] = restrict(arguments[0]);
    return callIntrinsic(b_, name, type, arguments);
  }

  int constant(const Value* value) const {
    const auto* number = dyn_cast<llvm::ConstantInt>(value);
    if (number == nullptr) fail("a reference must name one variable, and may not be chosen at run time");
    return static_cast<int>(number->getSExtValue());
  }

  // The operands are those of a cm_detail::Place.
  Root rootOf(const Values& place) {
    const int code = constant(place[1]);
    Type* real = code == -2 ? b_.getHalfTy() : code == -4 ? b_.getFloatTy() : b_.getDoubleTy();
    return {place[0], llvm::FixedVectorType::get(code < 0 ? real : b_.getIntNTy(8 * code), constant(place[2])),
            place[3]};
  }

  // An element of a vector, or of an array at a run-time index, is a region of one. That keeps it in registers.
  std::optional<Root> elementAt(Value* address, Type* type) {
    if (const auto found = elements_.find(address); found != elements_.end()) return found->second;
    if (!type->isIntegerTy() && !type->isFloatingPointTy()) return std::nullopt;
    const llvm::DataLayout& layout = kernel_.getDataLayout();
    llvm::SmallVector<llvm::GEPOperator*> steps;
    for (llvm::GEPOperator* step; (step = dyn_cast<llvm::GEPOperator>(address)); address = step->getPointerOperand())
      steps.push_back(step);
    const auto* variable = dyn_cast<llvm::AllocaInst>(address);
    const auto* table = dyn_cast<llvm::GlobalVariable>(address);
    if ((!variable && !table) || llvm::all_of(steps, [](auto* step) { return step->hasAllConstantIndices(); }))
      return std::nullopt;
    Value* offset = b_.getInt32(0);
    for (llvm::GEPOperator* step : steps) offset = b_.CreateAdd(offset, llvm::emitGEPOffset(&b_, layout, step, true));
    const uint64_t bytes = layout.getTypeAllocSize(variable ? variable->getAllocatedType() : table->getValueType());
    return Root{address, llvm::FixedVectorType::get(type, bytes / elementBytes(type)), offset};
  }

  // The simplest description of the same elements.
  RegionShape regionOf(const Values& operands, const Type* type) const {
    const auto field = [&](size_t index) { return static_cast<unsigned>(constant(operands[index])); };
    RegionShape region{field(4), field(5), field(6)};
    const unsigned count = lanesOf(type);
    if (region.width == 1) region = {0, count, region.rowStride};
    if (region.width == count || region.rowStride == region.width * region.stride) region = {0, count, region.stride};
    return region;
  }

  // The whole variable, with the elements of `access`.
  Value* load(const Root& root, Type* access) {
    const unsigned bytes = lanesOf(root.stored) * elementBytes(root.stored);
    if (bytes % elementBytes(access) != 0)
      fail("format needs a variable whose size is a multiple of the new element's");
    Type* element = access->getScalarType();
    Type* seen = llvm::FixedVectorType::get(element, bytes / elementBytes(access));
    auto* table = dyn_cast<llvm::Constant>(root.address);
    if (table == nullptr)
      return b_.CreateBitCast(b_.CreateAlignedLoad(root.stored, root.address, llvm::Align(1)), seen);
    llvm::SmallVector<llvm::Constant*> elements;
    for (unsigned at = 0; at < bytes; at += elementBytes(access)) {
      elements.push_back(llvm::ConstantFoldLoadFromConstPtr(table, element, {32, at}, kernel_.getDataLayout()));
      if (elements.back() == nullptr) fail("it has a global variable, which cannot be kept in registers");
    }
    return llvm::ConstantVector::get(elements);
  }

  static bool isWhole(const Value* whole, const RegionShape& region, const Type* type) {
    const unsigned lanes = lanesOf(type);
    return type == whole->getType() && (lanes == 1 || (region.stride == 1 && region.width == lanes));
  }

  Value* readRegion(const Root& root, const RegionShape& region, Type* type) {
    Value* whole = load(root, type);
    if (isWhole(whole, region, type)) return whole;
    return toolchain::readRegion(b_, whole, type, region, b_.CreateTrunc(root.offset, b_.getInt16Ty()));
  }

  void writeRegion(const Root& root, const RegionShape& region, Value* value) {
    Type* type = value->getType();
    Value* active = activeLanes(type);
    Value* whole = load(root, type);
    if (isWhole(whole, region, type)) {
      whole = active != nullptr ? b_.CreateSelect(active, value, whole) : value;
    } else {
      whole = toolchain::writeRegion(b_, whole, value, region, b_.CreateTrunc(root.offset, b_.getInt16Ty()), active);
    }
    b_.CreateAlignedStore(b_.CreateBitCast(whole, root.stored), root.address, llvm::Align(1));
  }

  // The lanes that the SIMD_IFs leave active for an operation of this width, if they mask it.
  Value* activeLanes(const Type* type) const {
    if (scopes_.empty() || lanesOf(type) <= 1) return nullptr;
    if (lanesOf(type) != lanesOf(scopes_.back().active->getType()))
      fail("an operation inside SIMD_IF has another width than the condition");
    return scopes_.back().active;
  }

  Value* restrict(Value* predicate) {
    Value* active = activeLanes(predicate->getType());
    return active != nullptr ? b_.CreateAnd(predicate, active) : predicate;
  }

  // Whether the branch that the current block ends in guards only what a predicate can mask.
  bool guardsOnlyLanes() const {
    const llvm::Instruction* branch = b_.GetInsertBlock()->getTerminator();
    if (branch->getNumSuccessors() != 2) return false;
    const BasicBlock* arm = branch->getSuccessor(0);
    const BasicBlock* end = branch->getSuccessor(1);
    const auto isOneLane = [](const Value* value) { return lanesOf(value->getType()) == 1; };
    return arm->getSingleSuccessor() == end && end->phis().empty() &&
           llvm::none_of(*arm, [&](const llvm::Instruction& in) {
             return (isa<llvm::StoreInst>(in) && !in.getOperand(0)->getType()->isVectorTy()) || isOneLane(&in) ||
                    llvm::any_of(in.operand_values(), isOneLane);
           });
  }

  Value* openScope(Value* condition) {
    scopes_.push_back({condition, restrict(condition)});
    return guardsOnlyLanes() ? b_.getTrue() : intrinsic("any", b_.getInt1Ty(), {scopes_.back().active});
  }

  Scope closeScope() {
    if (scopes_.empty()) fail("control leaves a SIMD_IF other than through its end");
    const Scope scope = scopes_.back();
    scopes_.pop_back();
    return scope;
  }

  llvm::Function& kernel_;
  const CmContract& contract_;
  llvm::IRBuilder<> b_;
  llvm::DenseMap<Value*, Root> elements_;
  std::vector<Scope> scopes_;  // the enclosing SIMD_IFs, innermost last
};

// Drops what a kernel does in place of a 2-D surface that the device does not allow.
void assumeWholeViews(llvm::Function& kernel, const CmContract& contract) {
  for (auto [parameter, declared] : llvm::zip(kernel.args(), contract.params)) {
    if (declared.kind == CmParamKind::ViewRows && parameter.getType()->isIntegerTy(32))
      parameter.replaceAllUsesWith(llvm::ConstantInt::get(parameter.getType(), INT32_MAX));
  }
}

// Clang passes a vector by its address. The back end wants its bytes, so such a kernel gets a new entry.
void passVectorsByValue(llvm::Function& kernel, const CmContract& contract) {
  const auto isAddress = [](const llvm::Argument& parameter) { return parameter.getType()->isPointerTy(); };
  if (llvm::none_of(kernel.args(), isAddress)) return;
  llvm::IRBuilder<> b(kernel.getContext());
  llvm::SmallVector<Type*> types;
  for (auto [parameter, declared] : llvm::zip(kernel.args(), contract.params)) {
    Type* bytes = b.getIntNTy(8 * std::min(declared.size, 4U));
    if (declared.size > 4) bytes = llvm::FixedVectorType::get(bytes, declared.size / 4);
    types.push_back(isAddress(parameter) ? bytes : parameter.getType());
  }
  llvm::Function* entry = llvm::Function::Create(llvm::FunctionType::get(b.getVoidTy(), types, false),
                                                 llvm::GlobalValue::InternalLinkage, "", kernel.getParent());
  entry->takeName(&kernel);
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", entry));
  Values arguments;
  for (auto [inner, outer] : llvm::zip(kernel.args(), entry->args())) {
    arguments.push_back(isAddress(inner) ? static_cast<Value*>(b.CreateAlloca(outer.getType())) : &outer);
    if (isAddress(inner)) b.CreateStore(&outer, arguments.back());
  }
  b.CreateCall(&kernel, arguments)->setCallingConv(kernel.getCallingConv());
  b.CreateRetVoid();
}

// C++ chooses among the addresses of variables in `p ? a : q ? b : c`, and each run of SROA undoes one choice.
void unnestChosenVariables(llvm::Module& module) {
  for (size_t before = SIZE_MAX;;) {
    size_t choices = 0;
    for (const llvm::Function& function : module) {
      choices += llvm::count_if(llvm::instructions(function), [](const llvm::Instruction& in) {
        return isa<llvm::SelectInst, llvm::PHINode>(in) && in.getType()->isPointerTy();
      });
    }
    if (choices == 0 || choices >= std::exchange(before, choices)) return;
    runPasses(module, "function(sroa,simplifycfg)");
  }
}

}  // namespace

void lowerToGenX(llvm::Module& module, const CmSource& source, const GpuTarget& target, std::string_view emptied) {
  for (const char* list : {"llvm.used", "llvm.compiler.used"}) {
    if (llvm::GlobalVariable* used = module.getGlobalVariable(list)) used->eraseFromParent();
  }
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    const auto name = nameAfter("_Z", function);
    const bool isForEdges = name == StringRef(emptied) || name == StringRef("scatterFirst");
    if (!emptied.empty() && isForEdges && function.getReturnType()->isVoidTy()) {
      function.deleteBody();
      llvm::IRBuilder<>(BasicBlock::Create(module.getContext(), "", &function)).CreateRetVoid();
    }
    if (!emptied.empty() && name == StringRef("usually")) {
      function.deleteBody();
      llvm::IRBuilder<>(BasicBlock::Create(module.getContext(), "", &function))
          .CreateRet(llvm::ConstantInt::get(function.getReturnType(), 1));
    }
    function.setComdat(nullptr);
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    function.removeFnAttr(llvm::Attribute::NoInline);
    function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
  for (const CmContract& contract : source.contracts) {
    llvm::Function* kernel = module.getFunction(contract.kernel);
    if (kernel == nullptr || kernel->isDeclaration())
      throw ToolchainError("kernel " + contract.kernel + " must be declared extern \"C\" _GENX_MAIN_");
    passVectorsByValue(*kernel, contract);
    kernel = module.getFunction(contract.kernel);
    kernel->setLinkage(llvm::GlobalValue::ExternalLinkage);
    if (!emptied.empty()) assumeWholeViews(*kernel, contract);
  }
  // Nothing here may move or merge the primitives' operands, which must come out as constants.
  runPasses(module, "globaldce,function(sroa),cgscc(inline,function(sroa,early-cse,simplifycfg)),globaldce");
  unnestChosenVariables(module);
  for (const CmContract& contract : source.contracts)
    KernelLowering(*module.getFunction(contract.kernel), contract).run();
  const auto onKernels = [&](void (*step)(llvm::Function&)) {
    for (const CmContract& contract : source.contracts) step(*module.getFunction(contract.kernel));
  };
  // The loops of CM's helpers go first. The steps after this need their offsets as constants.
  runPasses(module,
            "function(instsimplify,dce,sroa,early-cse,simplifycfg,loop(loop-unroll-full),"
            "simplifycfg<bonus-inst-threshold=12>,loop-simplify,lcssa),globaldce");
  onKernels(rotateLoops);
  onKernels(markLoopsToUnroll);
  runPasses(module, "function(loop(loop-unroll-full),early-cse,simplifycfg<bonus-inst-threshold=12>)");
  onKernels(foldIntrinsics);
  runPasses(module, "function(instsimplify,dce)");
  onKernels(simplifyMasks);
  runPasses(module, "function(instsimplify,adce)");
  onKernels([](llvm::Function& kernel) { llvm::for_each(kernel, joinConditions); });
  onKernels(expandDivisions);
  if (!target.hasWideIntegers()) onKernels(splitWideIntegers);
  for (const auto step : {chooseMessageForms, chooseOperands, packSparseRegions}) onKernels(step);
  runPasses(module, "function(early-cse,adce),globaldce");
}

}  // namespace cl2cm::toolchain
