#include "translator/cm/spread_shuffles.h"

#include <utility>

#include "translator/cm/editor.h"

namespace cl2cm::cm {
namespace {

using ir::Instruction;
using ir::Value;

struct Piece {
  const Instruction* shuffle;
  Value* source;
  std::vector<int32_t> pattern;
};

bool hasManySources(const Instruction& instruction) {
  return instruction.op == ir::Op::Shuffle && instruction.operands.size() > 1;
}

// The pieces of every such shuffle, by the instruction before which they are inserted.
std::unordered_map<const Instruction*, std::vector<Piece>> planPieces(const ir::Function& function) {
  std::unordered_map<const Instruction*, std::vector<Piece>> pieces;
  std::unordered_map<const Instruction*, const Instruction*> successors;
  std::unordered_map<const ir::Block*, const Instruction*> latest;
  ir::walk(*function.body, [&](const Instruction& shuffle) {
    successors[std::exchange(latest[shuffle.parent], &shuffle)] = &shuffle;
    if (!hasManySources(shuffle)) return;
    const auto size = static_cast<int32_t>(shuffle.result()->type.count());
    int32_t first = 0;
    for (Value* source : shuffle.operands) {
      const int32_t end = first + static_cast<int32_t>(source->type.count());
      Piece piece{&shuffle, source, shuffle.attrs.pattern};
      for (int32_t& index : piece.pattern) index = index >= first && index < end ? size + index - first : -1;
      const bool isNearby = source->def != nullptr && source->def->parent == shuffle.parent;
      pieces[isNearby ? successors.at(source->def) : &shuffle].push_back(std::move(piece));
      first = end;
    }
  });
  return pieces;
}

}  // namespace

void spreadShuffles(ir::Function& function) {
  auto pieces = planPieces(function);
  if (pieces.empty()) return;
  std::unordered_map<const Instruction*, Value*> assembled;
  Editor editor(function);
  editor.run([&](Instruction& instruction) {
    for (Piece& piece : pieces[&instruction]) {
      const ir::Type type = piece.shuffle->result()->type;
      Value*& whole = assembled.try_emplace(piece.shuffle, editor.integer(type, 0)).first->second;
      editor.location = piece.shuffle->location;
      whole = editor.emit(ir::Op::Shuffle, type, {whole, editor.current(piece.source)},
                          {.index = 1, .pattern = std::move(piece.pattern)});
      whole->name = piece.shuffle->result()->name;
    }
    return hasManySources(instruction) && editor.replace(instruction.result(), assembled.at(&instruction));
  });
}

}  // namespace cl2cm::cm
