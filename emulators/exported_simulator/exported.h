// The Simulator that the library of a software driver exports under kOpenSimulatorSymbol.
#pragma once

#include "common/contract/simulator_abi.h"

namespace cl2cm::sim {

// For Simulator::takeDeviceCost. A launch runs on the thread that waits for it.
void countDeviceCost(const ExecutedCost& cost);

}  // namespace cl2cm::sim
