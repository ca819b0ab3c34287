// One kernel variant on its way through the passes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/contract/specialization.h"
#include "translator/devices/device.h"
#include "translator/ir/ir.h"
#include "translator/passes/plan.h"

namespace cl2cm::passes {

// What became of a source line, for the user.
struct Remark {
  enum class Kind : uint8_t { Uniform, Block, Select, Gather, Guard, Divergence };
  Kind kind = Kind::Block;
  ir::Location location;
  std::string text;     // what it became, and why
  std::string advice;   // what change would help; may be empty
  bool ofEdge = false;  // until the versions are joined, which keeps the remarks of one
  // The block that this speaks of. A target that cannot move it as one drops the remark.
  struct Block {
    ir::Location location;
    bool isStore = false;
  };
  std::optional<Block> block;
};

// Called after each pass, with the function that it left.
using PassObserver = std::function<void(std::string_view pass, const ir::Function&)>;

struct PassOptions {
  devices::Device device;
  std::optional<analysis::GangShape> forcedGang;  // where the kernel allows it
  unsigned rival = 0;                             // counts from 1; 0 stands for the cheapest plan
  bool forReaders = false;                        // the result is source code, so the user's helpers stay functions
  bool validates = false;                         // after each pass
  PassObserver observer;
};

// The entry function runs one gang. It has no parameters and calls only
//  - pure functions, which take and return matrices and touch no memory but constants and their own variables;
//  - the edge function, from the second block of the `if` that is the interior test. Where one thread runs a whole
//    group, a kernel with barriers has its edge version in line instead.
// Local arguments have become local variables of the module. Private variables belong to the gang.
struct SimdKernel {
  ir::Module module;  // kernels[0] is the signature, and names the entry function
  Specialization specialization;
  PassOptions options;
  Plan plan;
  std::vector<Remark> remarks;

  const KernelSignature& signature() const { return module.kernels[0]; }
  ir::Function& entry() const { return *module.findFunction(signature().name); }
};

}  // namespace cl2cm::passes
