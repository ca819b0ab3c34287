#include "translator/cpu/code_generator.h"

#include <llvm-c/Target.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>
#include <stdexcept>

#include "common/system/hash.h"
#include "translator/analysis/structure.h"
#include "translator/cpu/kernel_emitter.h"
#include "translator/cpu/llvm_passes.h"

namespace cl2cm::cpu {
namespace {

const llvm::Target& findTarget(const Machine& machine) {
  static std::once_flag x86;
  static std::once_flag arm;
  if (llvm::Triple(machine.triple).isAArch64()) {
    std::call_once(arm, [] {
      LLVMInitializeAArch64TargetInfo();
      LLVMInitializeAArch64Target();
      LLVMInitializeAArch64TargetMC();
      LLVMInitializeAArch64AsmPrinter();
    });
  } else {
    std::call_once(x86, [] {
      LLVMInitializeX86TargetInfo();
      LLVMInitializeX86Target();
      LLVMInitializeX86TargetMC();
      LLVMInitializeX86AsmPrinter();
    });
  }
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(llvm::Triple(machine.triple), error);
  if (target == nullptr) throw std::runtime_error(error);
  return *target;
}

// Without a value the option returns to its default.
void setOption(const char* name, const char* value) {
  llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
  if (option == nullptr) return;
  option->reset();
  // Some passes take an option at position 0 for absent.
  if (value != nullptr) option->addOccurrence(1, name, value);
}

// Each link resets LLVM's options, so they are set for each module.
void skipCostlyPasses(const llvm::Module& module) {
  // These cost a tenth of the time, and an out-of-order processor gains nothing from them.
  setOption("post-RA-scheduler", "false");
  setOption("x86-machine-combiner", "false");

  // The time of these grows with the square of the number of blocks, or of a block's length.
  constexpr size_t kManyBlocks = 1500;
  constexpr size_t kLongBlock = 6000;
  bool manyBlocks = false;
  bool longBlock = false;
  for (const llvm::Function& function : module) {
    manyBlocks |= function.size() > kManyBlocks;
    for (const llvm::BasicBlock& block : function) longBlock |= block.size() > kLongBlock;
  }
  setOption("disable-lsr", manyBlocks ? "true" : nullptr);
  setOption("disable-block-placement", manyBlocks ? "true" : nullptr);
  setOption("enable-misched", longBlock ? "false" : nullptr);
}

// Smaller ones are tuned in about a tenth of a second.
constexpr unsigned kLargeModule = 2500;

// Five sixths of a large kernel's time goes into machine code, and half of that into combining its nodes. The fast
// instruction selector knows few vector operations, and falls back so often that it costs time.
void hurry(llvm::TargetMachine& targetMachine, bool isQuick) {
  targetMachine.setOptLevel(isQuick ? llvm::CodeGenOptLevel::None : llvm::CodeGenOptLevel::Default);
  setOption("fast-isel", isQuick ? "false" : nullptr);
  setOption("combiner-disabled", isQuick ? "true" : nullptr);
}

void verify(const llvm::Module& module) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (llvm::verifyModule(module, &stream)) throw std::logic_error("invalid LLVM IR: " + faults.substr(0, 2000));
}

Code codeOf(const passes::SimdKernel& kernel) {
  if (kernel.plan.alongLoops) return Code::ScalarWithVectorLoops;
  // One work-item without a loop is too little work to repay the compile time.
  const bool isBrief = kernel.specialization.extentHint == std::array{1U, 1U} &&
                       !analysis::containsOp(*kernel.entry().body, ir::Op::Loop);
  return kernel.plan.gang.lanes() > 1 || isBrief ? Code::ForGangs : Code::Scalar;
}

constexpr size_t kMostRecentBytes = size_t{1} << 20;

std::string keyOf(const llvm::Module& module, Code code, Effort effort) {
  std::string bitcode{static_cast<char>(code), static_cast<char>(effort)};
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  return support::hashHex({bitcode});
}

std::string write(llvm::Module& module, llvm::TargetMachine& targetMachine, Output output) {
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  if (output == Output::LlvmIr) {
    module.print(stream, nullptr);
  } else {
    // LLVM makes machine code through no other pass manager.
    llvm::legacy::PassManager passes;
    const auto type =
        output == Output::Object ? llvm::CodeGenFileType::ObjectFile : llvm::CodeGenFileType::AssemblyFile;
    if (targetMachine.addPassesToEmitFile(passes, stream, nullptr, type)) {
      throw std::runtime_error("LLVM cannot write code for " + targetMachine.getTargetTriple().str());
    }
    passes.run(module);
  }
  return std::string(bytes);
}

}  // namespace

CodeGenerator::CodeGenerator(Machine machine) : machine_(std::move(machine)) {
  targetMachine_.reset(findTarget(machine_).createTargetMachine(
      llvm::Triple(machine_.triple), machine_.cpu, machine_.features, {}, llvm::Reloc::PIC_, llvm::CodeModel::Small,
      llvm::CodeGenOptLevel::Default));
}

CodeGenerator::~CodeGenerator() = default;

std::string CodeGenerator::generate(const passes::SimdKernel& kernel, Output output, std::string_view symbol,
                                    const PhaseObserver& observer) {
  return generate(kernel, output, symbol, observer, Effort::Tuned).bytes;
}

CodeGenerator::Object CodeGenerator::generate(const passes::SimdKernel& kernel, Effort effort) {
  return generate(kernel, Output::Object, kCpuKernelSymbol, {}, effort);
}

CodeGenerator::Object CodeGenerator::generate(const passes::SimdKernel& kernel, Output output, std::string_view symbol,
                                              const PhaseObserver& observer, Effort effort) {
  const auto finished = [&](std::string_view phase) {
    if (observer) observer(phase);
  };
  llvm::LLVMContext context;
  context.setDiscardValueNames(output == Output::Object);
  llvm::Module module(kernel.signature().name, context);
  module.setTargetTriple(targetMachine_->getTargetTriple());
  module.setDataLayout(targetMachine_->createDataLayout());
  emitKernel(kernel, machine_, symbol, module);
  const std::string key = output == Output::Object ? keyOf(module, codeOf(kernel), effort) : "";
  if (const auto known = recent_.find(key); known != recent_.end()) return known->second;
  verify(module);
  finished("emit");
  optimize(module, *targetMachine_, machine_, codeOf(kernel));
  finished("optimize");
  skipCostlyPasses(module);
  const bool isQuick =
      effort == Effort::Quick || (effort == Effort::QuickIfLarge && module.getInstructionCount() > kLargeModule);
  hurry(*targetMachine_, isQuick);

  Object object{write(module, *targetMachine_, output), isQuick};
  finished("machine code");
  if (key.empty()) return object;
  if ((recentBytes_ += object.bytes.size()) > kMostRecentBytes) {
    recent_.clear();
    recentBytes_ = object.bytes.size();
  }
  return recent_[key] = std::move(object);
}

std::string CodeGenerator::assemble(const std::string& llvmIr) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(llvmIr, error, context);
  if (!module) throw std::logic_error("invalid LLVM IR: " + error.getMessage().str());
  module->setTargetTriple(targetMachine_->getTargetTriple());
  module->setDataLayout(targetMachine_->createDataLayout());
  verify(*module);
  return write(*module, *targetMachine_, Output::Object);
}

}  // namespace cl2cm::cpu
