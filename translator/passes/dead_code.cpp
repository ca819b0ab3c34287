#include <algorithm>
#include <memory_resource>
#include <unordered_set>

#include "translator/analysis/structure.h"
#include "translator/passes/passes.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

class DeadCode {
 public:
  explicit DeadCode(Function& function) : body_(*function.body) {}

  void run() {
    pendingInstructions_.push_back(&body_.yield());
    size_t count = 0;
    walk(body_, [&](const Instruction& instruction) {
      count += 1 + instruction.results.size();
      if (instruction.isStore() && instruction.operands[kBaseOperand]->isOp(Op::Variable)) {
        storesTo_[instruction.operands[kBaseOperand]].push_back(&instruction);
      } else if (instruction.writes()) {
        pendingInstructions_.push_back(&instruction);
      }
    });
    live_.reserve(count);
    while (!pendingInstructions_.empty() || !pendingValues_.empty()) {
      if (!pendingValues_.empty()) {
        markValue(take(pendingValues_));
      } else {
        markInstruction(*take(pendingInstructions_));
      }
    }
    sweep(body_);
  }

 private:
  template <typename Item>
  static Item take(std::vector<Item>& items) {
    const Item item = items.back();
    items.pop_back();
    return item;
  }

  void markValue(const Value* value) {
    if (value->isConstant() || !live_.insert(value).second) return;
    const Instruction* source = value->def != nullptr ? value->def : value->block->owner;
    if (source != nullptr) pendingInstructions_.push_back(source);
    if (value->isOp(Op::Variable)) {
      const auto& stores = storesTo_[value];
      pendingInstructions_.insert(pendingInstructions_.end(), stores.begin(), stores.end());
    }
    for (const Value* incoming : analysis::incomingValues(value)) pendingValues_.push_back(incoming);
  }

  void markInstruction(const Instruction& instruction) {
    if (!live_.insert(&instruction).second) return;
    if (instruction.parent->owner != nullptr) pendingInstructions_.push_back(instruction.parent->owner);
    if (instruction.op == Op::Loop) {
      for (const auto& exit : instruction.blocks[0]->instructions) {
        if (exit->op == Op::BreakIf) pendingInstructions_.push_back(exit.get());
      }
    } else if (instruction.op == Op::BreakIf) {
      pendingValues_.push_back(instruction.operands[0]);
    } else {
      pendingValues_.insert(pendingValues_.end(), instruction.operands.begin(), instruction.operands.end());
    }
  }

  // Removes the dead merges and, from each list of incoming values, the entries that feed them.
  void prune(std::vector<std::unique_ptr<Value>>& merges, const std::vector<Values*>& lists) const {
    for (Values* list : lists) {
      size_t kept = list->size() - merges.size();
      for (size_t i = 0, first = kept; i < merges.size(); ++i) {
        if (live_.contains(merges[i].get())) (*list)[kept++] = (*list)[first + i];
      }
      list->resize(kept);
    }
    std::erase_if(merges, [&](const auto& merge) { return !live_.contains(merge.get()); });
    for (size_t i = 0; i < merges.size(); ++i) merges[i]->position = static_cast<unsigned>(i);
  }

  void sweep(Block& block) const {
    std::erase_if(block.instructions,
                  [&](const auto& each) { return each->op != Op::Yield && !live_.contains(each.get()); });
    for (const auto& instruction : block.instructions) {
      if (instruction->op == Op::If) {
        prune(instruction->results,
              {&instruction->blocks[0]->yield().operands, &instruction->blocks[1]->yield().operands});
      } else if (instruction->op == Op::Loop) {
        Block& body = *instruction->blocks[0];
        std::vector<Values*> exits;
        for (const auto& exit : body.instructions) {
          if (exit->op == Op::BreakIf) exits.push_back(&exit->operands);
        }
        prune(instruction->results, exits);
        prune(body.params, {&instruction->operands, &body.yield().operands});
      }
      for (const auto& nested : instruction->blocks) sweep(*nested);
    }
  }

  Block& body_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_set<const void*> live_{&arena_};
  std::unordered_map<const Value*, std::vector<const Instruction*>> storesTo_;
  std::vector<const Value*> pendingValues_;
  std::vector<const Instruction*> pendingInstructions_;
};

}  // namespace

void removeDeadCode(Function& function) { DeadCode(function).run(); }

}  // namespace cl2cm::passes
