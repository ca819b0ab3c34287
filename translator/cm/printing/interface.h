#pragma once

#include <deque>

#include "common/contract/cm_contract.h"
#include "translator/cm/lowered.h"
#include "translator/cm/printing/names.h"
#include "translator/cm/printing/syntax.h"

namespace cl2cm::cm {

// Something that a kernel receives from its host or allocates, and hands on to the functions that need it.
struct Input {
  CmParam param;
  CType type = CType::Int;            // of a scalar, or of a vector's elements
  std::optional<uint32_t> slmOffset;  // of a local array, which is no parameter of the kernel
  uint32_t elements = 1;

  // As a parameter of the kernel, or of another function.
  std::string declaration(bool ofKernel) const;
};

// The parameters of a CM kernel. Each comes to exist when it is first asked for.
class Interface {
 public:
  Interface(const LoweredKernel& kernel, Names& names);

  // The surface that holds an object, or the object's address in SLM.
  const Input& memory(const ir::Value* object);
  const Input& view(const ir::ViewAttrs& attrs);
  const Input& viewRows(const ir::ViewAttrs& attrs);
  const Input& locks();
  const Input& picture(const ir::SampleAttrs& attrs);
  const Input& sampler(const ir::SampleAttrs& attrs);
  // What an arg, buffer, imageinfo or query instruction reads.
  const Input& scalar(const ir::Instruction& instruction);

  // Puts inputs into the order of parameters: that of the OpenCL arguments, then the rest.
  static void sort(std::vector<const Input*>& inputs);
  std::vector<const Input*> parameters() const;
  // Throws ir::CompileError if the parameters pass CmDevice's limits.
  CmContract contract(const std::string& kernelName) const;

 private:
  std::string claim(const std::string& name, bool isArgumentName);
  const Input& find(CmParam param, CType type, const std::string& wantedName, bool isArgumentName = false,
                    uint32_t elements = 1);
  const Input& argument(const ir::Instruction& instruction);
  const Input& query(const ir::Instruction& instruction);

  const LoweredKernel& kernel_;
  Names& names_;
  std::vector<std::string> argumentNames_;
  std::deque<Input> inputs_;
  std::vector<const Input*> views_;
};

}  // namespace cl2cm::cm
