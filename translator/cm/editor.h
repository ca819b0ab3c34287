#pragma once

#include <functional>
#include <map>
#include <tuple>
#include <unordered_map>

#include "translator/analysis/ranges.h"
#include "translator/ir/builder.h"

namespace cl2cm::cm {

// Changes a function in place. Equal pure instructions are merged, and trivial integer arithmetic is folded.
class Editor : public ir::Builder {
 public:
  using Builder::Builder;

  // Shows each instruction to `edit`, which may change it and build code before it. The instruction is dropped if
  // `edit` answers true, which it does after replacing the results. New instructions are not shown.
  void run(const std::function<bool(ir::Instruction&)>& edit);

  bool replace(const ir::Value* old, ir::Value* replacement);
  // What stands for a value of the unedited function by now.
  ir::Value* current(ir::Value* value) const;

  ir::Value* emit(ir::Op op, ir::Type type, ir::Values operands, ir::Attributes attrs = {}) override;
  void enter(ir::Block& block) override;
  void leave() override;

  // A binary operation whose operands may differ in shape.
  ir::Value* combine(ir::Op op, ir::Value* a, ir::Value* b);
  // Appends a changed copy of an access. Gives its result, if it has one.
  ir::Value* access(ir::Op op, ir::Type data, ir::Values operands, ir::Attributes attrs);

 private:
  using Key = std::tuple<ir::Op, ir::Scalar, unsigned, unsigned, ir::Values, int64_t, int64_t, std::string,
                         std::vector<int32_t>>;
  static Key keyOf(ir::Op op, ir::Type type, const ir::Values& operands, const ir::Attributes& attrs);

  void runBlock(const std::function<bool(ir::Instruction&)>& edit);
  bool mergeWithEarlier(const ir::Instruction& instruction);
  ir::Value* fold(ir::Op op, ir::Type type, const ir::Values& operands);

  std::unordered_map<const ir::Value*, ir::Value*> replacements_;
  std::vector<std::unique_ptr<ir::Instruction>> dropped_;
  std::map<Key, ir::Value*> available_;
  std::vector<std::vector<std::map<Key, ir::Value*>::iterator>> scopes_{1};
};

// Ranges look at whole loops, which an editor takes apart, so they must be found before it runs.
analysis::Ranges rangesOf(const ir::Function& function);

}  // namespace cl2cm::cm
