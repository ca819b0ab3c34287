#pragma once

namespace cl2cm::devices {

// In cycles of one core or execution unit, unless a comment says otherwise.
struct Prices {
  double scalar;   // an operation on one element
  double index;    // the share of index arithmetic that is neither hoisted nor folded into addresses
  double vector;   // an operation on one register
  double shuffle;  // for each register and each step of a rearrangement
  double divider;  // for each element of a division or a root
  double load;     // of one element or register
  double store;
  double message;  // for each access, whatever its size
  double gatherLane;
  double scatterLane;
  double line;      // a cache line from the next level
  double stream;    // a far step to another page
  double crowding;  // for each row that a gang reads at once, and each doubling of their number
  double list;      // for each lane that reads on in a list of its own
  double branch;
  double misprediction;
  double gang;       // to start one, or to pass a barrier
  double turn;       // for a lane to run a region by itself
  double window;     // the work that a core looks ahead over
  double spill;      // the share by which code slows down when no value finds a register
  double registers;  // the share of the registers that values may fill
  double straggler;  // the share by which a divergent loop grows with each doubling of its lanes
  double edge;       // the share by which the edge version is slower
  double code;       // the share that each instruction adds through compile time and the instruction cache
};

extern const Prices kOutOfOrderPrices;
extern const Prices kThreadedPrices;

}  // namespace cl2cm::devices
