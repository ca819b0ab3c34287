// The loops over units and gangs that stand around a gang's code.
#include "translator/cpu/kernel_emitter.h"

#include <llvm/IR/Module.h>

#include <cstddef>

#include "common/contract/cpu_kernel_abi.h"
#include "translator/analysis/structure.h"
#include "translator/cpu/function_emitter.h"
#include "translator/cpu/gang_frames.h"

namespace cl2cm::cpu {
namespace {

using llvm::BasicBlock;
using llvm::PHINode;
using llvm::Value;

// A frame starts with the number of the barrier that its gang waits at.
constexpr uint32_t kNotStarted = 0;
constexpr uint32_t kFinished = 1;
constexpr uint32_t kPaused = 1U << 30;  // beside the number

class RunEmitter {
 public:
  RunEmitter(KernelModule& context, llvm::Function& run)
      : context_(context), b_(run, context.machine), place_{.launch = run.getArg(0), .scratch = run.getArg(3)} {}

  // The outer loop takes a row of units at a time, so that all but x is invariant in the inner one. The rows are
  // those of upright strips, which may be as wide as the range.
  void emit() {
    Value* begin = b_.function().getArg(1);
    Value* end = b_.function().getArg(2);
    BasicBlock* start = b_.newBlock("start");
    BasicBlock* row = b_.newBlock("row");
    BasicBlock* unit = b_.newBlock("unit");
    BasicBlock* done = b_.newBlock("done");
    b_.CreateCondBr(b_.CreateICmpULT(begin, end), start, done);
    FunctionEmitter inputs(context_, b_, place_);
    Value* width = inputs.launchField(b_.getInt64Ty(), offsetof(CpuLaunch, unitCount));
    Value* height = inputs.launchField(b_.getInt64Ty(), offsetof(CpuLaunch, unitCount) + sizeof(uint64_t));
    const bool columnMajor = context_.kernel.plan.columnMajor;
    if (columnMajor) std::swap(width, height);

    b_.SetInsertPoint(start);
    emitOnce(context_.kernel.module.findFunction(ir::Role::ThreadStart));
    start = b_.GetInsertBlock();
    const unsigned stripUnits = context_.kernel.plan.stripUnits;
    Value* zero = b_.getInt64(0);
    const auto stripEnd = [&](Value* strip) {
      return stripUnits == 0
                 ? width
                 : b_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, width, b_.CreateAdd(strip, b_.getInt64(stripUnits)));
    };
    Value* plane = b_.CreateMul(width, height);
    Value* inPlane = b_.CreateURem(begin, plane);
    Value* firstStrip = zero;
    if (stripUnits != 0)
      firstStrip =
          b_.CreateMul(b_.CreateUDiv(inPlane, b_.CreateMul(height, b_.getInt64(stripUnits))), b_.getInt64(stripUnits));
    Value* inStrip = b_.CreateSub(inPlane, b_.CreateMul(firstStrip, height));
    Value* stripWidth = b_.CreateSub(stripEnd(firstStrip), firstStrip);
    const Rows initial{b_.CreateAdd(firstStrip, b_.CreateURem(inStrip, stripWidth)), b_.CreateUDiv(inStrip, stripWidth),
                       b_.CreateUDiv(begin, plane), b_.CreateSub(end, begin)};
    b_.CreateBr(row);

    b_.SetInsertPoint(row);
    PHINode* firstX = phi(initial[0], start, "first");
    PHINode* y = phi(initial[1], start, "y");
    PHINode* z = phi(initial[2], start, "z");
    PHINode* left = phi(initial[3], start, "left");
    PHINode* strip = phi(firstStrip, start, "strip");
    Value* endX = b_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, stripEnd(strip), b_.CreateAdd(firstX, left));
    Value* stillLeft = b_.CreateSub(left, b_.CreateSub(endX, firstX));
    b_.CreateBr(unit);

    b_.SetInsertPoint(unit);
    PHINode* x = phi(firstX, row, "x");
    place_.unit = {columnMajor ? y : x, columnMajor ? x : y, z};
    emitUnit();
    Value* nextX = b_.CreateAdd(x, b_.getInt64(1), "", true, true);
    x->addIncoming(nextX, b_.GetInsertBlock());
    BasicBlock* nextRow = b_.newBlock("nextrow");
    b_.CreateCondBr(b_.CreateICmpNE(nextX, endX), unit, nextRow);

    b_.SetInsertPoint(nextRow);
    Value* nextY = b_.CreateAdd(y, b_.getInt64(1));
    Value* wraps = b_.CreateICmpEQ(nextY, height);
    Value* endsPlane = wraps;
    Value* nextStrip = zero;
    if (stripUnits != 0) {
      nextStrip = b_.CreateSelect(wraps, stripEnd(strip), strip);
      endsPlane = b_.CreateICmpEQ(nextStrip, width);
      nextStrip = b_.CreateSelect(endsPlane, zero, nextStrip);
    }
    strip->addIncoming(nextStrip, nextRow);
    firstX->addIncoming(nextStrip, nextRow);
    y->addIncoming(b_.CreateSelect(wraps, zero, nextY), nextRow);
    z->addIncoming(b_.CreateAdd(z, b_.CreateZExt(endsPlane, b_.getInt64Ty())), nextRow);
    left->addIncoming(stillLeft, nextRow);
    BasicBlock* finish = b_.newBlock("finish");
    b_.CreateCondBr(b_.CreateIsNotNull(stillLeft), row, finish);

    b_.SetInsertPoint(finish);
    emitOnce(context_.kernel.module.findFunction(ir::Role::ThreadEnd));
    b_.CreateBr(done);

    b_.SetInsertPoint(done);
    b_.CreateRetVoid();
    if (frame_ != nullptr) layOutFrames();
  }

 private:
  PHINode* phi(Value* initial, BasicBlock* from, const char* name) {
    PHINode* node = b_.CreatePHI(initial->getType(), 2, name);
    node->addIncoming(initial, from);
    return node;
  }

  void emitOnce(const ir::Function* function) {
    if (function != nullptr) FunctionEmitter(context_, b_, place_).emitBody(*function, {});
  }

  void emitUnit() {
    const passes::SimdKernel& kernel = context_.kernel;
    if (kernel.plan.gangsPerUnit() > 1 && analysis::containsOp(*kernel.entry().body, ir::Op::Barrier))
      return emitRounds();
    b_.forRange(kernel.plan.gangsPerUnit(), 1, [&](Value* gang) {
      place_.gang = gang;
      FunctionEmitter(context_, b_, place_).emitBody(kernel.entry(), {});
    });
  }

  // Each round runs every gang up to its next barrier, whichever that is, until none is left waiting. While any gang
  // has only paused, those at a real barrier stay there.
  void emitRounds() {
    const auto holds = [&](bool isPause) {
      return analysis::contains(*context_.kernel.entry().body, [&](const ir::Instruction& in) {
        return in.op == ir::Op::Barrier && in.as<ir::FenceAttrs>().isPause == isPause;
      });
    };
    const bool tellsPauses = holds(true) && holds(false);
    BasicBlock* before = b_.GetInsertBlock();
    BasicBlock* round = b_.newBlock("round");
    BasicBlock* dispatch = b_.newBlock("dispatch");
    BasicBlock* start = b_.newBlock("gang");
    BasicBlock* pause = b_.newBlock("pause");
    BasicBlock* next = b_.newBlock("nextgang");
    // Both constants are put right once the frame's size is known.
    frames_ = b_.Insert(llvm::GetElementPtrInst::Create(b_.getInt8Ty(), place_.scratch, b_.getInt64(0)));
    b_.CreateBr(round);

    b_.SetInsertPoint(round);
    PHINode* stateMask = phi(b_.getInt32(kNotStarted), before, "started");
    PHINode* needed = phi(b_.getInt32(0), before, "needed");
    b_.CreateBr(dispatch);

    b_.SetInsertPoint(dispatch);
    PHINode* gang = phi(b_.getInt64(0), round, "gang");
    PHINode* latest = phi(b_.getInt32(kFinished), round, "latest");
    place_.gang = gang;
    frameOffset_ = b_.Insert(llvm::BinaryOperator::CreateMul(gang, b_.getInt64(0)));
    frame_ = b_.CreatePtrAdd(frames_, frameOffset_, "frame");
    llvm::LoadInst* saved = b_.CreateLoad(b_.getInt32Ty(), frame_);
    saved->setMetadata(llvm::LLVMContext::MD_tbaa, context_.frameTag());
    Value* current = b_.CreateAnd(saved, stateMask);
    Value* target = current;
    if (tellsPauses)
      target = b_.CreateSelect(b_.CreateICmpULT(current, needed), b_.getInt32(kFinished),
                               b_.CreateAnd(current, kPaused - 1));
    llvm::SwitchInst* resume = b_.CreateSwitch(target, pause);
    resume->addCase(b_.getInt32(kNotStarted), start);

    PHINode* state = PHINode::Create(b_.getInt32Ty(), 2, "state", pause);
    state->addIncoming(current, dispatch);
    const auto stopAt = [&](uint32_t number) {
      state->addIncoming(b_.getInt32(number), b_.GetInsertBlock());
      b_.CreateBr(pause);
    };
    b_.SetInsertPoint(start);
    FunctionEmitter emitter(context_, b_, place_);
    emitter.makeResumable(frame_, sizeof(uint32_t), [&](bool isPause) {
      const uint32_t number = kFinished + resume->getNumCases();
      stopAt(isPause && tellsPauses ? number | kPaused : number);
      b_.SetInsertPoint(b_.newBlock("resume"));
      resume->addCase(b_.getInt32(number), b_.GetInsertBlock());
    });
    emitter.emitBody(context_.kernel.entry(), {});
    frameEnd_ = emitter.frameEnd();
    stopAt(kFinished);

    b_.SetInsertPoint(pause);
    b_.CreateStore(state, frame_)->setMetadata(llvm::LLVMContext::MD_tbaa, context_.frameTag());
    Value* allStates = b_.CreateOr(latest, state);
    Value* nextGang = b_.CreateAdd(gang, b_.getInt64(1), "", true, true);
    gang->addIncoming(nextGang, pause);
    latest->addIncoming(allStates, pause);
    b_.CreateCondBr(b_.CreateICmpNE(nextGang, b_.getInt64(context_.kernel.plan.gangsPerUnit())), dispatch, next);

    b_.SetInsertPoint(next);
    stateMask->addIncoming(b_.getInt32(~0U), next);
    needed->addIncoming(b_.CreateAnd(allStates, kPaused), next);
    BasicBlock* after = b_.newBlock("endunit");
    b_.CreateCondBr(b_.CreateICmpNE(allStates, b_.getInt32(kFinished)), round, after);
    b_.SetInsertPoint(after);
  }

  void layOutFrames() {
    const uint64_t end = keepValuesInFrame(b_.function(), frame_, frameEnd_, context_.frameTag(), context_.machine);
    const uint64_t frameBytes = llvm::alignTo(end, kCpuScratchAlignment);
    frameOffset_->setOperand(1, b_.getInt64(frameBytes));
    frames_->setOperand(1, b_.getInt64(context_.reserveScratch(frameBytes * context_.kernel.plan.gangsPerUnit(), 1)));
  }

  KernelModule& context_;
  RowBuilder b_;
  GangPlace place_;
  llvm::Instruction* frames_ = nullptr;
  llvm::Instruction* frameOffset_ = nullptr;
  Value* frame_ = nullptr;
  uint64_t frameEnd_ = 0;
};

void emitDescriptor(const KernelModule& context, llvm::Function* run, std::string_view symbol) {
  llvm::IRBuilder<> b(context.module.getContext());
  const auto& size = context.kernel.plan.unitSize;
  const uint64_t scratchBytes = llvm::alignTo(context.scratchEnd() + kMaxRowBytes, kCpuScratchAlignment);
  llvm::Constant* fields =
      llvm::ConstantStruct::getAnon({b.getInt32(kCpuAbiVersion), b.getInt32(size[0]), b.getInt32(size[1]),
                                     b.getInt32(size[2]), b.getInt64(scratchBytes), run});
  auto* descriptor = new llvm::GlobalVariable(context.module, fields->getType(), true,
                                              llvm::GlobalValue::ExternalLinkage, fields, symbol);
  descriptor->setAlignment(llvm::Align(alignof(CpuKernel)));
}

}  // namespace

void emitKernel(const passes::SimdKernel& kernel, const Machine& machine, std::string_view symbol,
                llvm::Module& module) {
  llvm::IRBuilder<> b(module.getContext());
  auto* type =
      llvm::FunctionType::get(b.getVoidTy(), {b.getPtrTy(), b.getInt64Ty(), b.getInt64Ty(), b.getPtrTy()}, false);
  llvm::Function* run = declareInternal(module, type, "cl2cm." + kernel.signature().name);
  run->addParamAttr(3, llvm::Attribute::getWithAlignment(module.getContext(), llvm::Align(kCpuScratchAlignment)));
  KernelModule context(kernel, machine, module);
  RunEmitter(context, *run).emit();
  context.pieces.extract();
  emitDescriptor(context, run, symbol);
}

}  // namespace cl2cm::cpu
