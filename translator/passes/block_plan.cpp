#include "translator/passes/block_plan.h"

#include <algorithm>
#include <cmath>

#include "translator/analysis/objects.h"
#include "translator/passes/flat_memory.h"

namespace cl2cm::passes {

using namespace ir;
using analysis::kUniform;
using analysis::Polynomial;

namespace {

// These bound the planning work on very long blocks.
constexpr size_t kMaxOpenFamilies = 48;
constexpr size_t kMaxFamilySize = 256;
constexpr size_t kMaxPassedWrites = 64;

constexpr int64_t kMaxBlockBytes = 8192;
// A block with a halo may take this much of a register file.
constexpr int64_t kMaxSharedBytes = 1536;
// How much of its own row a lane reads at once.
constexpr int64_t kRowWindow = 64;
// A load may read this many elements for each that it uses.
constexpr int64_t kMaxSparseness = 4;
// What one lane gathers at once fits the smallest vector register.
constexpr int64_t kMaxFieldBytes = 16;
constexpr size_t kMaxFields = 8;

int64_t elementBytes(const Instruction& access) { return bytesOf(access.dataType().scalar); }

bool gathersFields(const devices::Device& device, const Instruction& access) {
  return !device.hasSurfaces ||
         (elementBytes(access) == 4 && (access.space() == Space::Global || access.space() == Space::Constant));
}

// The distance between the nearest lanes of one row.
int64_t laneDistance(const analysis::LanePattern& pattern) {
  int64_t distance = kRowWindow;
  for (const int64_t byte : pattern.bytes) {
    if (byte != 0) distance = std::min(distance, std::abs(byte));
  }
  return distance;
}

// Blocks of a 2-D surface have a positive pitch.
void turnDownwards(analysis::LanePattern& pattern) {
  if (pattern.pitch.isConstant() ||
      std::ranges::any_of(pattern.pitch.terms, [](const auto& term) { return term.second > 0; }))
    return;
  pattern.pitch = pattern.pitch.times(-1);
  for (int64_t& row : pattern.rows) row = -row;
}

bool isOneRow(const analysis::LanePattern& pattern) {
  return !pattern.rows.empty() && std::ranges::all_of(pattern.rows, [](int64_t row) { return row == 0; });
}

// The pitch that two accesses share, if their lanes do not show it: they lie in one row each, or in every other row.
std::optional<Polynomial> hiddenPitch(const analysis::LanePattern& first, const analysis::LanePattern& second) {
  const Polynomial distance = second.origin.plus(first.origin, -1).withoutConstant();
  if (distance.terms.size() != 1 || first.rows.empty() || second.rows.empty()) return std::nullopt;
  const auto& [monomial, factor] = *distance.terms.begin();
  Polynomial pitch;
  pitch.add(monomial, std::abs(factor));
  if (first.pitch == pitch.plus(pitch)) return pitch;
  // A pitch is multiplied by a row's number somewhere, which a mere offset is not.
  const auto isRowTerm = [&](const auto& term) {
    return term.first.size() > monomial.size() && std::ranges::includes(term.first, monomial);
  };
  return first.pitch.isZero() && std::ranges::any_of(first.origin.terms, isRowTerm) ? std::optional(pitch)
                                                                                    : std::nullopt;
}

// Describes the same addresses with another pitch, if that can be done.
bool changePitch(analysis::LanePattern& pattern, const Polynomial& pitch) {
  if (pattern.pitch == pitch) return true;
  if (pitch.isConstant() || (!isOneRow(pattern) && (pattern.rows.empty() || pattern.pitch != pitch.plus(pitch))))
    return false;
  for (int64_t& row : pattern.rows) row *= 2;
  pattern.pitch = pitch;
  return true;
}

}  // namespace

BlockPlan::BlockPlan(const PassContext& context, const Function& function, const analysis::LaneShapes& shapes,
                     analysis::Scalars& scalars, analysis::GangShape gang, const WindowPlan& windows)
    : context_(context),
      shapes_(shapes),
      scalars_(scalars),
      patterns_(shapes, scalars, gang),
      windows_(windows),
      isEdge_(function.role == Role::Edge),
      readsAhead_(readsAhead(context, function)) {
  planBlock(*function.body);
}

const BlockAccess* BlockPlan::blockOf(const Instruction& access) const {
  const auto found = blockOf_.find(&access);
  return found == blockOf_.end() ? nullptr : found->second;
}

void BlockPlan::planBlock(const Block& block) {
  std::vector<Family> open;
  size_t order = 0;
  for (const auto& instruction : block.instructions) {
    if (instruction->isPure() || instruction->op == Op::Variable || windows_.tapOf(*instruction) != nullptr) continue;
    std::optional<Candidate> candidate;
    const bool isPlain = instruction->op == Op::Load || instruction->op == Op::Store;
    if (isPlain && !isFlat(*instruction) && shapes_.of(instruction->operands[kBaseOperand]) == kUniform &&
        shapes_.of(instruction->operands[kOffsetOperand]) != kUniform) {
      auto pattern = patterns_.patternOf(instruction->operands[kOffsetOperand], shapes_.ofAccess(*instruction));
      if (!pattern) pattern = {.origin = scalars_.polynomial(instruction->operands[kOffsetOperand])};
      if (context_.device.hasSurfaces) turnDownwards(*pattern);
      candidate = {instruction.get(), std::move(*pattern), order++};
    }
    const Family* joined = nullptr;
    for (Family& family : open) {
      if (candidate && join(family, *candidate)) {
        candidate.reset();
        joined = &family;
      } else {
        pass(family, *instruction);
      }
    }
    // The family's earlier stores move down to here, so they too lie between an open load and its later members.
    if (joined != nullptr && instruction->op == Op::Store) {
      for (Family& family : open) {
        if (family.members.front().access->op != Op::Load) continue;
        for (const Candidate& member : joined->members) {
          if (std::ranges::count(family.passedWrites, member.access) == 0) pass(family, *member.access);
        }
      }
    }
    if (candidate) open.push_back({.members = {std::move(*candidate)}, .closed = instruction->access().isVolatile});
    if (open.size() > kMaxOpenFamilies) open.front().closed = true;
    for (Family& family : open) {
      if (family.closed) cluster(std::move(family.members));
    }
    std::erase_if(open, [](const Family& family) { return family.closed; });
    for (const auto& nested : instruction->blocks) planBlock(*nested);
  }
}

bool BlockPlan::join(Family& family, Candidate& candidate) {
  if (joinAsItIs(family, candidate)) return true;
  const Candidate& first = family.members.front();
  if (!sharesOverlaps(*candidate.access) ||
      candidate.access->operands[kBaseOperand] != first.access->operands[kBaseOperand])
    return false;
  const std::optional<Polynomial> hidden = hiddenPitch(first.pattern, candidate.pattern);
  Candidate changed = candidate;
  if (!changePitch(changed.pattern, hidden.value_or(first.pattern.pitch))) return false;
  if (!hidden) return joinAsItIs(family, changed);
  Family finer = family;
  for (Candidate& member : finer.members) {
    member.row *= 2;
    if (!changePitch(member.pattern, *hidden)) return false;
  }
  if (!joinAsItIs(finer, changed)) return false;
  family = std::move(finer);
  return true;
}

bool BlockPlan::joinAsItIs(Family& family, Candidate& candidate) {
  const Candidate& first = family.members.front();
  const Instruction& access = *candidate.access;
  const analysis::LanePattern& pattern = candidate.pattern;
  if (access.op != first.access->op || access.operands[kBaseOperand] != first.access->operands[kBaseOperand] ||
      access.dataType() != first.access->dataType() || access.access() != first.access->access() ||
      pattern.pitch != first.pattern.pitch || family.members.size() >= kMaxFamilySize) {
    return false;
  }
  const bool sameLanes = pattern.rows == first.pattern.rows && pattern.bytes == first.pattern.bytes &&
                         shapes_.ofAccess(access) == shapes_.ofAccess(*first.access);
  if (!sameLanes && (!sharesOverlaps(access) || pattern.rows.empty() || first.pattern.rows.empty())) return false;

  const Polynomial distance = pattern.origin.plus(first.pattern.origin, -1);
  const int64_t constantPitch = pattern.pitch.constantTerm();
  std::optional<int64_t> rows = distance.withoutConstant().ratioTo(pattern.pitch.withoutConstant());
  if (!rows) return false;
  if (pattern.pitch.isConstant() && constantPitch != 0 && sharesOverlaps(access)) {
    rows = std::llround(static_cast<double>(distance.constantTerm()) / static_cast<double>(constantPitch));
  }
  const int64_t bytes = distance.constantTerm() - *rows * constantPitch;
  if (access.op == Op::Store) {
    // Stores that may overlap must keep their order.
    const auto overlaps = [&](const Candidate& other) {
      return other.row != *rows || std::abs(other.byte - bytes) < elementBytes(access);
    };
    const bool inLockStep =
        access.space() == Space::Local && (pattern.rows.empty() || std::abs(bytes) >= laneDistance(pattern));
    if (inLockStep || std::ranges::any_of(family.members, overlaps)) return false;
  }
  if (context_.device.hasSurfaces && access.op == Op::Load && !access.access().isImage) {
    // A corner that nothing reads may lie before the buffer, and a GPU drops the whole of a message that starts there.
    const Candidate& corner = *std::ranges::min_element(
        family.members, {}, [](const Candidate& member) { return std::pair(member.row, member.byte); });
    if ((*rows < corner.row && bytes > corner.byte) || (*rows > corner.row && bytes < corner.byte)) return false;
  }
  if (std::ranges::any_of(family.passedWrites, [&](const Instruction* write) { return conflict(access, *write); }))
    return false;
  candidate.row = *rows;
  candidate.byte = bytes;
  family.members.push_back(std::move(candidate));
  return true;
}

void BlockPlan::pass(Family& family, const Instruction& instruction) {
  const Instruction& first = *family.members.front().access;
  const auto passOne = [&](const Instruction& other) {
    if (family.closed || (!other.reads() && !other.writes()) || other.access().unchanging) return;
    if (!other.isAccess() || other.op == Op::Atomic) {
      family.closed = true;
    } else if (first.op == Op::Store) {
      family.closed =
          std::ranges::any_of(family.members, [&](const Candidate& member) { return conflict(*member.access, other); });
    } else if (other.writes() && analysis::mayShareObject(first, other, context_.specialization)) {
      family.passedWrites.push_back(&other);
      family.closed = family.passedWrites.size() > kMaxPassedWrites;
    }
  };
  // The lanes that are active change at a loop's exit, and a block should not stay live across a whole loop.
  if (instruction.op == Op::BreakIf || instruction.op == Op::Yield || instruction.op == Op::Loop) family.closed = true;
  passOne(instruction);
  for (const auto& nested : instruction.blocks) walk(*nested, passOne);
}

// Work-items that share global memory without a barrier race anyway, so only a work-item's own accesses count there.
bool BlockPlan::conflict(const Instruction& a, const Instruction& b) {
  if (!analysis::mayShareObject(a, b, context_.specialization)) return false;
  if (a.space() == Space::Local || a.operands[kBaseOperand] != b.operands[kBaseOperand]) return true;
  const Polynomial distance =
      scalars_.polynomial(b.operands[kOffsetOperand]).plus(scalars_.polynomial(a.operands[kOffsetOperand]), -1);
  return !distance.isConstant() ||
         (distance.constantTerm() < elementBytes(a) && -distance.constantTerm() < elementBytes(b));
}

bool BlockPlan::needsMask(const Instruction& access) const {
  const bool mayReadAhead =
      readsAhead_ && access.access().unchanging && access.operands[kBaseOperand]->isOp(Op::Buffer);
  return shapes_.controlOf(*access.parent) != kUniform && !mayReadAhead;
}

bool BlockPlan::sharesOverlaps(const Instruction& access) const {
  return context_.device.hasRegions && context_.device.hasSurfaces && access.op == Op::Load && !needsMask(access) &&
         (access.space() == Space::Global || access.space() == Space::Constant);
}

bool BlockPlan::hasRowPerLane(const Candidate& member) const {
  return member.pattern.rows.size() > 1 && member.pattern.rows[1] != 0 &&
         (shapes_.ofAccess(*member.access) & analysis::kAlongRow) != 0;
}

// Whether the lanes that run the block are the first so many of a row, so that a count can stand for its mask.
bool BlockPlan::isCutShort(const Block& block) {
  if (shapes_.controlOf(block) == kUniform) return true;
  const Instruction& owner = *block.owner;
  if (owner.op != Op::If || &block != owner.blocks[0].get() || !isCutShort(*owner.parent)) return false;
  const auto holdsFirst = [&](const auto& self, Value* test) -> bool {
    if (shapes_.of(test) == kUniform) return true;
    if (test->isOp(Op::And)) return self(self, test->operand(0)) && self(self, test->operand(1));
    if ((!test->isOp(Op::SLt) && !test->isOp(Op::ULt)) || shapes_.of(test->operand(1)) != kUniform) return false;
    const auto lanes = patterns_.patternOf(test->operand(0), shapes_.of(test->operand(0)));
    return lanes && isOneRow(*lanes) && lanes->bytes.back() == std::ssize(lanes->bytes) - 1;
  };
  return holdsFirst(holdsFirst, owner.operands[0]);
}

// On a GPU, some dwords of each record are one message. A block would be larger, and its regions are slow unless their
// stride is 2 or 4.
bool BlockPlan::prefersFields(std::span<const Candidate> members) {
  const Instruction& first = *members[0].access;
  if (!context_.device.hasRegions || members.size() < 2) return false;
  // A block under a mask would move one element a lane, unless a count stands for the mask. Of pairs it then takes no
  // more messages than fields do.
  const bool isCounted = !isEdge_ && context_.kernel.plan.gang.rows == 1 && first.space() == Space::Global &&
                         laneDistance(members[0].pattern) <= 8 && !context_.specialization.large &&
                         isCutShort(*first.parent);
  const bool isMasked = shapes_.controlOf(*first.parent) != kUniform && !isCounted;
  if (isMasked && (isEdge_ || elementBytes(first) == 4) && first.space() != Space::Private) return true;
  if (!gathersFields(context_.device, first)) return false;
  // With a row for each lane, the message does the transposition.
  if (hasRowPerLane(members[0])) return true;
  const int64_t distance = laneDistance(members[0].pattern);
  const int64_t stride = distance / elementBytes(first);
  return distance < kRowWindow && stride > std::ssize(members) && stride != 4;
}

void BlockPlan::cluster(std::vector<Candidate> members) {
  std::ranges::sort(members, {},
                    [](const Candidate& member) { return std::tuple(member.row, member.byte, member.order); });
  const Instruction& first = *members.front().access;
  // Whoever forces a tile sees whether it fits.
  const int64_t maxSharedBytes = context_.kernel.options.forcedGang ? context_.device.maxValueBytes() : kMaxSharedBytes;
  for (std::span<const Candidate> rest = members; !rest.empty();) {
    // Interleaved neighbours, which use different elements.
    size_t count = 1;
    const int64_t window = laneDistance(rest[0].pattern);
    while (count < rest.size() && rest[count].row == rest[0].row &&
           rest[count].byte - rest[0].byte + elementBytes(first) <= window)
      ++count;
    std::optional<BlockAccess> block;
    const bool prefersRows = hasRowPerLane(rest[0]) && prefersFields(rest.first(count));
    // With free regions, the most whole rows of a stencil that fit, or else the most of one row.
    for (size_t wider = rest.size(); !block && wider > count && sharesOverlaps(first) && !prefersRows; --wider) {
      if (wider < rest.size() && rest[wider].row == rest[wider - 1].row && rest[wider].row != rest[0].row) continue;
      block = formBlock(rest.first(wider));
      if (block && block->type.count() * elementBytes(first) > maxSharedBytes) block.reset();
    }
    if (!block && !prefersFields(rest.first(count))) block = formBlock(rest.first(count));
    for (size_t fewer = std::min(count, kMaxFields); !block && fewer > 1; --fewer)
      block = formFields(rest.first(fewer));
    if (!block && count > 1 && !prefersFields(rest.first(count))) block = formBlock(rest.first(1));
    rest = rest.subspan(block ? block->members.size() : 1);
    if (block) accept(std::move(*block));
  }
}

std::optional<BlockAccess> BlockPlan::formBlock(std::span<const Candidate> members) const {
  const Instruction& first = *members[0].access;
  if (members[0].pattern.rows.empty()) return std::nullopt;
  const int64_t size = elementBytes(first);
  // No region runs backwards, so each element would take a move of its own.
  const std::vector<int64_t>& laneBytes = members[0].pattern.bytes;
  if (context_.device.hasRegions && gathersFields(context_.device, first) && laneBytes.size() > 1 &&
      laneBytes[1] < laneBytes[0])
    return std::nullopt;
  int64_t top = INT64_MAX;
  int64_t left = INT64_MAX;
  int64_t bottom = INT64_MIN;
  int64_t right = INT64_MIN;
  for (const Candidate& member : members) {
    const auto [firstRow, lastRow] = std::ranges::minmax(member.pattern.rows);
    const auto [firstByte, lastByte] = std::ranges::minmax(member.pattern.bytes);
    top = std::min(top, member.row + firstRow);
    bottom = std::max(bottom, member.row + lastRow);
    left = std::min(left, member.byte + firstByte);
    right = std::max(right, member.byte + lastByte);
  }
  const int64_t rows = bottom - top + 1;
  const int64_t cols = (right - left) / size + 1;
  const int64_t maxBytes = std::min(context_.device.maxValueBytes(), kMaxBlockBytes);
  if (rows > maxBytes || cols > maxBytes || rows * cols * size > maxBytes) return std::nullopt;

  BlockAccess block{.type = Type(first.dataType().scalar, rows, cols), .pitch = members[0].pattern.pitch};
  std::vector<const Candidate*> ordered;
  for (const Candidate& member : members) ordered.push_back(&member);
  std::ranges::sort(ordered, {}, &Candidate::order);
  std::vector<int64_t> userOf(rows * cols, -1);
  bool sharedByLanes = false;
  for (const Candidate* member : ordered) {
    std::vector<int32_t>& cells = block.members.emplace_back(BlockAccess::Member{member->access}).cells;
    for (int64_t lane = 0; lane < std::ssize(member->pattern.rows); ++lane) {
      const int64_t byte = member->byte + member->pattern.bytes[lane] - left;
      if (byte % size != 0) return std::nullopt;
      const int64_t cell = (member->row + member->pattern.rows[lane] - top) * cols + byte / size;
      sharedByLanes |= userOf[cell] >= 0 && userOf[cell] != lane;
      userOf[cell] = lane;
      cells.push_back(static_cast<int32_t>(cell));
    }
  }

  const int64_t used = rows * cols - std::ranges::count(userOf, -1);
  const bool isMasked = shapes_.controlOf(*first.parent) != kUniform;
  if ((first.op == Op::Store || needsMask(first)) && sharedByLanes) return std::nullopt;
  // One permute spreads a register's elements out, and a mask keeps the gaps between them.
  const bool storesGaps =
      context_.device.narrowestPermute != 0 && size >= context_.device.narrowestPermute && !isEdge_ && rows == 1;
  if (used * (first.op == Op::Store && !storesGaps ? 1 : kMaxSparseness) < rows * cols) return std::nullopt;
  // The edge version would gather the gaps too.
  if (isEdge_ && isMasked && context_.device.hasSurfaces && used < rows * cols) return std::nullopt;
  // What lies between accessed addresses belongs to the same object. A GPU may also read outside its buffers.
  const bool hasCorners =
      userOf.front() >= 0 && userOf.back() >= 0 && userOf[cols - 1] >= 0 && userOf[(rows - 1) * cols] >= 0;
  if (!hasCorners && !sharesOverlaps(first)) return std::nullopt;
  // With a row for each lane, short rows are no better than a gather.
  if (hasRowPerLane(members[0]) && cols < 4) return std::nullopt;

  const Candidate& anchor = first.op == Op::Load ? *ordered.front() : *ordered.back();
  block.anchor = anchor.access;
  // A reader expects the address of a block's first element.
  const Candidate& reference = first.op == Op::Store && context_.kernel.options.forReaders ? members[0] : anchor;
  block.reference = reference.access;
  block.rowShift = top - reference.row;
  block.byteShift = left - reference.byte;
  return block;
}

std::optional<BlockAccess> BlockPlan::formFields(std::span<const Candidate> members) const {
  const Instruction& first = *members[0].access;
  const int64_t size = elementBytes(first);
  const int64_t bytes = members.back().byte - members[0].byte + size;
  const bool fitsWord = bytes == 2 || bytes == 4;
  if (bytes == size || (!fitsWord && (!gathersFields(context_.device, first) || bytes > kMaxFieldBytes)))
    return std::nullopt;
  if (first.op == Op::Store && bytes != size * std::ssize(members)) return std::nullopt;

  BlockAccess block{.perLane = true, .type = Type(first.dataType().scalar, 1, bytes / size)};
  for (const Candidate& member : members) {
    const int64_t distance = member.byte - members[0].byte;
    if (distance % size != 0 || member.pattern.bytes != members[0].pattern.bytes ||
        member.pattern.rows != members[0].pattern.rows || shapes_.ofAccess(*member.access) != shapes_.ofAccess(first))
      return std::nullopt;
    block.members.push_back({member.access, {static_cast<int32_t>(distance / size)}});
  }
  const auto [earliest, latest] = std::ranges::minmax_element(members, {}, &Candidate::order);
  const Candidate& anchor = first.op == Op::Load ? *earliest : *latest;
  block.anchor = block.reference = anchor.access;
  block.byteShift = members[0].byte - anchor.byte;
  return block;
}

void BlockPlan::accept(BlockAccess block) {
  const BlockAccess& stored = blocks_.emplace_back(std::move(block));
  for (const BlockAccess::Member& member : stored.members) blockOf_[member.access] = &stored;
}

}  // namespace cl2cm::passes
