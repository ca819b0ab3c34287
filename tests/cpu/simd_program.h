// Builds SIMD IR by hand, and runs it, so that the back end is tested apart from the shared passes.
#pragma once

#include <string>
#include <vector>

#include "translator/cpu/code_generator.h"
#include "translator/ir/builder.h"

namespace cl2cm::test {

bool runsHere(const std::string& level);

class SimdProgram : passes::SimdKernel, public ir::Builder {
 public:
  // All arguments are separate buffers.
  explicit SimdProgram(unsigned argumentCount, unsigned gangs = 1);

  ir::Value* buffer(unsigned index, ir::Space space = ir::Space::Global);
  ir::Value* word(int64_t number) { return integer(ir::Scalar::I32, number); }
  // Rows lie end to end, from a byte offset on. Without a mask all elements are active.
  ir::Value* read(ir::Type type, int argument, ir::Value* offset, ir::Value* mask = nullptr);
  void write(ir::Value* value, int argument, ir::Value* offset, ir::Value* mask = nullptr);
  // True where the bytes of the argument are not zero.
  ir::Value* readMask(ir::Type shape, int argument);

  std::string generate(const std::string& level, cpu::Output output);
  // Runs one unit. For a level that this processor lacks it only compiles, and returns false.
  bool run(const std::string& level, const std::vector<void*>& arguments);

 private:
  void* library(const std::string& level);

  std::map<std::string, std::shared_ptr<void>> libraries_;
};

}  // namespace cl2cm::test
