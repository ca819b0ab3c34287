// CL2CM_SIM_PROFILE: listings that say how often each instruction ran.
#pragma once

#include <cstdint>
#include <vector>

#include "emulators/simulator/code.h"

namespace cl2cm::sim {

// What a send turned out to be, which its text does not show where the descriptor is a register.
struct MessageForm {
  const char* name = nullptr;
  const char* space = "";
  unsigned bytes = 0;  // of a lane or block
};

// Both have an entry for each instruction. Does nothing unless a profile is asked for.
void addToProfile(const Code& code, const std::vector<uint64_t>& executions, const std::vector<MessageForm>& forms);

}  // namespace cl2cm::sim
