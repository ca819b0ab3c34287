// docs/planner.md says how these were fitted.
#include "translator/devices/prices.h"

namespace cl2cm::devices {

const Prices kOutOfOrderPrices{
    .scalar = 0.18,
    .index = 0.45,
    .vector = 0.3,
    .shuffle = 0.3,
    .divider = 0.4,
    .load = 0.4,
    .store = 2.3,
    .message = 0,
    .gatherLane = 1.3,
    .scatterLane = 0.9,
    .line = 2.5,
    .stream = 4,
    .crowding = 0.22,
    .list = 4,
    .branch = 4,
    .misprediction = 10,
    .gang = 6,
    .turn = 35,
    .window = 55,
    .spill = 1.1,
    .registers = 1.2,
    .straggler = 0.16,
    .edge = 8,
    .code = 0.0008,
};

// A thread's start and its branches cost what the simulator counts on Gen12LP. Registers are priced hopefully, as a
// kernel that spills is narrowed.
const Prices kThreadedPrices{
    .scalar = 1,
    .index = 1,
    .vector = 1,
    .shuffle = 0.5,
    .divider = 0.5,
    .load = 1,
    .store = 1,
    .message = 8,
    .gatherLane = 0.5,
    .scatterLane = 0.5,
    .line = 1,
    .stream = 0,
    .crowding = 0,
    .list = 0,
    .branch = 12,
    .misprediction = 0,
    .gang = 50,
    .turn = 0,
    .window = 0,
    .spill = 20,
    .registers = 0.72,
    .straggler = 0.25,
    .edge = 3,
    .code = 2e-4,
};

}  // namespace cl2cm::devices
