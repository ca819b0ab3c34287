// printf as stores to the buffer that common/contract/printf_buffer.h describes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "translator/frontend/emitter.h"

namespace cl2cm::frontend {

// The strings of a module's printf calls. A module without kernels must carry them too, so they are kept in one
// constant variable. Code adds its indices to another constant variable, which is all that linking has to change.
class PrintfTable {
 public:
  ir::Value* emitIndex(Emitter& emitter, const std::string& text);
  // Takes over a module's strings, before that module is merged with others.
  void absorb(ir::Module& module);
  // Writes the table into the module and each of its kernels.
  void storeIn(ir::Module& module) const;

 private:
  std::vector<PrintfFormat> strings_;
  std::map<std::string, size_t> indices_;
};

// `format` and the arguments for %s are indices from the table. Gives printf's result.
ir::Value* emitPrintf(Emitter& emitter, ir::Value* format, const std::vector<SourceValue>& args);

// The letter of each conversion in a format that takes an argument.
std::string conversionsOf(std::string_view format);

}  // namespace cl2cm::frontend
