// Finds the loads at clamped positions that one window of a picture serves, so that a stencil needs no edge version.
#pragma once

#include <array>
#include <deque>
#include <unordered_map>

#include "translator/analysis/scalars.h"
#include "translator/analysis/structure.h"
#include "translator/passes/pass.h"

namespace cl2cm::passes {

// Whether one version of the function runs all tiles, on a device that may read for idle lanes too.
bool readsAhead(const PassContext& context, const ir::Function& function);

struct Window {
  // The first lane's position along one side of the picture, but for a constant.
  struct Side {
    analysis::Polynomial first;
    analysis::Polynomial last;  // the position that it is clamped to
    unsigned axis = 0;          // of the gang
    int64_t step = 1;           // from lane to lane
    bool operator==(const Side&) const = default;
  };
  struct Picture {
    ir::Value* base = nullptr;
    analysis::Polynomial start;
    analysis::Polynomial pitch;
    std::array<Side, 2> sides;  // x and y
    ir::Scalar element = ir::Scalar::I8;
    ir::WindowAttrs attrs;
    bool operator==(const Picture&) const = default;
  };

  Picture picture;
  const ir::Instruction* anchor = nullptr;  // the first load, where the window is read
  std::array<int64_t, 2> low{};             // the least and the most of the taps' constants
  std::array<int64_t, 2> high{};

  ir::Type typeIn(analysis::GangShape gang) const;
};

struct Tap {
  const Window* window = nullptr;
  std::array<int64_t, 2> position{};
  int64_t channel = 0;

  // The element of the window that each lane takes.
  std::vector<int32_t> cellsIn(analysis::GangShape gang) const;
};

class WindowPlan {
 public:
  WindowPlan(const PassContext& context, const ir::Function& function, const analysis::LaneShapes& shapes,
             analysis::Scalars& scalars, analysis::GangShape gang);

  // Of a load, or of the select that gives it a black border. Null for anything else.
  const Tap* tapOf(const ir::Instruction& instruction) const;

 private:
  // A position that may be clamped to 0 from below and to `last` from above.
  struct Clamp {
    ir::Value* position = nullptr;
    ir::Value* last = nullptr;
    bool fromZero = false;
  };
  struct Access {
    Window::Picture picture;
    Tap tap;
    std::array<Clamp, 2> clamps;
  };

  void planBlock(const ir::Block& block, std::vector<Window*> open);
  std::optional<Clamp> clampOf(ir::Value* value);
  std::optional<Access> describe(const ir::Instruction& load);
  bool describeSide(Access& access, size_t side, analysis::Polynomial position);
  const ir::Instruction* borderOf(const ir::Instruction& load, const Access& access);

  const analysis::LaneShapes& shapes_;
  analysis::Scalars& scalars_;
  analysis::GangShape gang_;
  analysis::Users users_;
  std::deque<Window> windows_;
  std::unordered_map<const ir::Instruction*, Tap> taps_;
};

}  // namespace cl2cm::passes
