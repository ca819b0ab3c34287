#include "translator/cpu/kernel_module.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <stdexcept>

#include "common/contract/cpu_kernel_abi.h"
#include "translator/analysis/objects.h"

namespace cl2cm::cpu {

uint64_t KernelModule::reserveScratch(uint64_t bytes, uint64_t alignment) {
  const uint64_t offset = llvm::alignTo(scratchEnd_, std::max(alignment, kCpuScratchAlignment));
  scratchEnd_ = offset + bytes;
  return offset;
}

uint64_t KernelModule::localOffset(const ir::GlobalVariable& variable) {
  auto [entry, isNew] = localOffsets_.try_emplace(variable.name);
  // The scratch area itself is less aligned than some variables ask for; their addresses are rounded up at run time.
  const uint64_t slack = variable.alignment > kCpuScratchAlignment ? variable.alignment : 0;
  if (isNew) entry->second = reserveScratch(variable.size + slack, 1);
  return entry->second;
}

llvm::Constant* KernelModule::constantData(const ir::GlobalVariable& variable) {
  const std::string name = "data." + variable.name;
  if (llvm::GlobalVariable* known = module.getNamedGlobal(name)) return known;
  std::vector<uint8_t> bytes = variable.bytes;
  bytes.resize(llvm::alignTo(std::max<uint64_t>(variable.size, 1), 4));
  llvm::Constant* data = llvm::ConstantDataArray::get(module.getContext(), bytes);
  auto* global = new llvm::GlobalVariable(module, data->getType(), true, llvm::GlobalValue::PrivateLinkage, data, name);
  global->setAlignment(llvm::Align(std::max(variable.alignment, machine.registerBytes())));
  return global;
}

llvm::MDNode* KernelModule::tag(llvm::StringRef space, const std::string& object) {
  llvm::MDBuilder metadata(module.getContext());
  llvm::MDNode* type = metadata.createTBAAScalarTypeNode(space, metadata.createTBAARoot("memory"));
  if (!object.empty()) type = metadata.createTBAAScalarTypeNode(object, type);
  return metadata.createTBAAStructTagNode(type, type, 0);
}

llvm::MDNode* KernelModule::tagOf(const ir::Instruction& access) {
  if (access.space() == ir::Space::Generic) return nullptr;
  if (access.space() == ir::Space::Private) return tag("private", "");
  const ir::Value* object = analysis::objectOf(access.operands[ir::kBaseOperand]);
  std::string name;
  if (object != nullptr && object->isOp(ir::Op::Global)) name = object->def->as<ir::GlobalAttrs>().symbol;
  if (object != nullptr && object->isOp(ir::Op::Buffer))
    name = std::to_string(analysis::aliasClassOf(object->def->as<ir::BufferAttrs>().argument, kernel.specialization));
  return tag(access.space() == ir::Space::Local ? "local" : "global", name);
}

const ir::Function& KernelModule::callee(const ir::Instruction& call) const {
  const ir::Function* function = kernel.module.findFunction(call.as<ir::CallAttrs>().callee);
  if (function == nullptr) throw std::logic_error("call of the undefined function " + call.as<ir::CallAttrs>().callee);
  return *function;
}

}  // namespace cl2cm::cpu
