// Finds the vectors of a work-item again, which the front end has split into scalars.
#pragma once

#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "translator/analysis/scalars.h"

namespace cl2cm::analysis {

// Values that can be computed side by side: by one kind of operation, or as merges of one `if` or loop.
using Pack = ir::Values;

// Neighbours in memory, by address. Nothing between them keeps a load from moving up or a store from moving down.
struct AccessRun {
  std::vector<const ir::Instruction*> members;
  const ir::Instruction* anchor = nullptr;  // the first load, or the last store
};

class OwnVectors {
 public:
  explicit OwnVectors(const ir::Function& function);

  // Null where the value or the access stays scalar. A pack is in the order of the code, and holds no load.
  const Pack* packOf(const ir::Value* value) const;
  const AccessRun* runOf(const ir::Instruction& access) const;
  // The number of components that the instruction is computed with, itself included.
  unsigned widthOf(const ir::Instruction& instruction) const;
  // Whether the value must be put into a vector, or taken out of one.
  bool changesForm(const ir::Value* value) const { return moved_.contains(value); }
  bool isEmpty() const { return packs_.empty(); }

 private:
  void findRuns(const ir::Block& block);
  void acceptRuns(const std::vector<const ir::Instruction*>& accesses);
  void findCarried(const ir::Block& body);
  void grow(Pack pack);
  bool isPackable(const Pack& pack) const;

  Scalars scalars_;
  std::unordered_map<const ir::Instruction*, size_t> order_;
  std::deque<Pack> packs_;
  std::deque<AccessRun> runs_;
  std::unordered_map<const ir::Value*, const Pack*> packOf_;
  std::unordered_map<const ir::Instruction*, const AccessRun*> runOf_;
  std::vector<Pack> pending_;
  std::unordered_set<const ir::Value*> moved_;
};

}  // namespace cl2cm::analysis
