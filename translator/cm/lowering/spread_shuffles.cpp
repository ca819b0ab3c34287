#include <utility>

#include "translator/cm/lowering/lowering.h"
#include "translator/cm/printing/regions.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::cm {

using namespace ir;

namespace {

constexpr int32_t kMaxChannels = 4;

struct Piece {
  const Instruction* shuffle;
  Value* source;
  std::vector<int32_t> pattern;
  std::vector<int32_t> region;  // the part of the source that is inserted, if not all of it
  Type regionType;
};

bool hasManySources(const Instruction& instruction) {
  return instruction.op == Op::Shuffle && instruction.operands.size() > 1;
}

// The source that an entry of the pattern refers to, and the entry of its first element.
std::pair<Value*, int32_t> sourceAt(const Instruction& shuffle, int32_t index) {
  int32_t first = 0;
  for (Value* source : shuffle.operands) {
    const int32_t end = first + static_cast<int32_t>(source->type.count());
    if (index >= first && index < end) return {source, first};
    first = end;
  }
  return {nullptr, 0};
}

std::vector<Piece> piecesBySource(const Instruction& shuffle) {
  const auto size = static_cast<int32_t>(shuffle.result()->type.count());
  std::vector<Piece> pieces;
  for (Value* source : shuffle.operands) {
    Piece& piece = pieces.emplace_back(Piece{&shuffle, source, shuffle.pattern()});
    for (int32_t& index : piece.pattern) {
      const auto [own, first] = sourceAt(shuffle, index);
      index = own == source ? size + index - first : -1;
    }
  }
  return pieces;
}

// One piece for each of so many interleaved channels, if each is one region of one source.
std::vector<Piece> piecesByChannel(const Instruction& shuffle, int32_t channels) {
  const Type type = shuffle.result()->type;
  const auto size = static_cast<int32_t>(type.count());
  if (type.cols % channels != 0 || type.cols == channels) return {};
  std::vector<Piece> pieces;
  for (int32_t channel = 0; channel < channels; ++channel) {
    const auto [source, first] = sourceAt(shuffle, shuffle.pattern()[channel]);
    Piece piece{
        &shuffle, source, std::vector<int32_t>(size, -1), {}, Type(type.scalar, type.rows, type.cols / channels)};
    for (int32_t i = channel; i < size; i += channels) {
      if (source == nullptr || sourceAt(shuffle, shuffle.pattern()[i]).first != source) return {};
      piece.pattern[i] = size + i / channels;
      piece.region.push_back(shuffle.pattern()[i] - first);
    }
    const auto region = regionOf({}, source->type, piece.region);
    if (!region || (source->isConstant() && !source->isSplat())) return {};
    if (region->kind == Expression::Kind::Word && !source->type.isScalar()) piece.region.clear();
    pieces.push_back(std::move(piece));
  }
  return pieces;
}

std::vector<Piece> piecesOf(const Instruction& shuffle) {
  for (int32_t channels = 2; channels <= kMaxChannels; ++channels) {
    if (auto pieces = piecesByChannel(shuffle, channels); !pieces.empty()) return pieces;
  }
  return piecesBySource(shuffle);
}

// The pieces of every such shuffle, by the instruction before which they are inserted.
std::unordered_map<const Instruction*, std::vector<Piece>> planPieces(const Function& function) {
  std::unordered_map<const Instruction*, std::vector<Piece>> pieces;
  std::unordered_map<const Instruction*, const Instruction*> successors;
  std::unordered_map<const Block*, const Instruction*> latest;
  walk(*function.body, [&](const Instruction& shuffle) {
    successors[std::exchange(latest[shuffle.parent], &shuffle)] = &shuffle;
    if (!hasManySources(shuffle)) return;
    for (Piece& piece : piecesOf(shuffle)) {
      const Instruction* def = piece.source->def;
      pieces[def != nullptr && def->parent == shuffle.parent ? successors.at(def) : &shuffle].push_back(
          std::move(piece));
    }
  });
  return pieces;
}

class ShuffleSpreader : public passes::Rewriter {
 public:
  ShuffleSpreader(const Module& module, Function& function)
      : Rewriter(module, function), pieces_(planPieces(function)) {}

  bool hasWork() const { return !pieces_.empty(); }

 private:
  void rewrite(const Instruction& old) override {
    for (Piece& piece : pieces_[&old]) {
      const Type type = piece.shuffle->result()->type;
      Value*& whole = assembled_.try_emplace(piece.shuffle, b.integer(type, 0)).first->second;
      b.location = piece.shuffle->location;
      Value* source = map(piece.source);
      if (!piece.region.empty())
        source = source->isSplat() ? b.function().constant(piece.regionType, source->bits[0])
                                   : b.shuffle({source}, piece.regionType, std::move(piece.region));
      whole = b.emit(Op::Insert, type, {whole, source}, ShuffleAttrs{std::move(piece.pattern)});
      whole->name = piece.shuffle->result()->name;
    }
    b.location = old.location;
    hasManySources(old) ? bind(old.result(), assembled_.at(&old)) : copy(old);
  }

  std::unordered_map<const Instruction*, std::vector<Piece>> pieces_;
  std::unordered_map<const Instruction*, Value*> assembled_;
};

}  // namespace

void spreadShuffles(const PassContext& context, Function& function) {
  ShuffleSpreader spreader(context.module, function);
  if (spreader.hasWork()) spreader.run();
}

}  // namespace cl2cm::cm
