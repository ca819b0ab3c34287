// A function body as a tree with jumps, and its translation into `if`, `loop` and `breakif`.
#pragma once

#include <functional>
#include <vector>

#include "translator/frontend/emitter.h"

namespace cl2cm::frontend {

// Where a jump goes: the end of a Block, a Loop's exit or latch, or a Label.
using Target = unsigned;

struct Flow;
using Flows = std::vector<Flow>;

// Callbacks run at most once each, in order. Only a Declare's variable may be used by another node, except that
// the first node of a Block without labels dominates the rest of it.
struct Flow {
  enum class Kind : uint8_t {
    Code,      // `code`
    Declare,   // `code` allocates a variable, and may be moved to the start of its sequence
    If,        // `value` picks `first` or `second`
    Loop,      // repeats `first`, then `second`; `target` leaves it, and `latch` skips to `second`
    Block,     // `first`; `target` leaves it
    Jump,      // to `target`
    Dispatch,  // jumps to the one of `choices` whose index is `value`, all of which are labels
    Label,     // `target`
    Repeat,    // `first`, again while a jump to one of its labels is under way; made for backward jumps
  };

  Kind kind = Kind::Code;
  ir::Location location;
  std::function<void()> code;
  std::function<ir::Value*()> value;
  Flows first;
  Flows second;
  Target target = 0;
  Target latch = 0;
  std::vector<Target> choices;
  ir::Unrolling unrolling = ir::Unrolling::IfItPays;
  const char* flagName = "left";  // of the variable that records a jump to `target`

  // Filled in by emitFlow.
  bool fallsThrough = true;
  std::vector<Target> exits;  // sorted: the targets outside that it may jump to
  unsigned labelsBegin = 0;   // the labels inside, which are numbered in source order
  unsigned labelsEnd = 0;
  unsigned repeatDepth = 0;  // of a Repeat: how many of them nest directly
};

// Every jump must have its target within `root`. Throws CompileError if too many jumps overlap.
void emitFlow(Emitter& emitter, Flow root);

}  // namespace cl2cm::frontend
