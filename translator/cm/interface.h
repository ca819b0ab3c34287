#pragma once

#include <deque>

#include "common/contract/cm_contract.h"
#include "translator/cm/lowered.h"
#include "translator/cm/source_file.h"

namespace cl2cm::cm {

// Something that a kernel receives from its host, and hands on to the functions that need it.
struct Input {
  CmParam param;
  CType type = CType::Int;  // of a scalar

  // As a parameter of the kernel, or of another function.
  std::string declaration(bool ofKernel) const;
};

// The parameters of a CM kernel. Each comes to exist when it is first asked for.
class Interface {
 public:
  Interface(const LoweredKernel& kernel, Names& names);

  // The surface that holds an object whose Place is one.
  const Input& surface(const ir::Value* object);
  const Input& view(const ir::ViewAttrs& attrs);
  const Input& locks();
  // What an arg, buffer, imageinfo or query instruction reads.
  const Input& scalar(const ir::Instruction& instruction);
  const std::string& slm() const { return slm_; }

  // Puts inputs into the order of parameters: that of the OpenCL arguments, then the rest.
  void sort(std::vector<const Input*>& inputs) const;
  std::vector<const Input*> all() const;
  // Throws ir::CompileError if the parameters pass CmDevice's limits.
  CmContract contract(const std::string& kernelName) const;

 private:
  const Input& find(CmParam param, CType type, const std::string& wantedName, bool isArgumentName = false);
  const Input& argument(const ir::Instruction& instruction);
  const Input& viewRows(const ir::ViewAttrs& attrs);
  const Input& query(const ir::Instruction& instruction);

  const LoweredKernel& kernel_;
  Names& names_;
  std::vector<std::string> argumentNames_;
  std::string slm_;
  std::deque<Input> inputs_;
  std::vector<const Input*> views_;
};

}  // namespace cl2cm::cm
