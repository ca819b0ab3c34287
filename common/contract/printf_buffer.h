// The printf buffer, which kernels fill with ordinary atomics and stores and the runtime formats after the launch.
#pragma once

#include <cstdint>

namespace cl2cm {

// Records follow the header. A record is a run of 8-byte slots: the index of its format in the low half of the first
// and the number of further slots in the high half, then one slot per scalar or vector component. Integers are
// extended to 64 bits. A %s argument is the index of another entry of the format table.
// A floating-point argument takes two slots per component: its size in bytes (4 or 8), then its bits.
struct PrintfHeader {
  uint32_t usedBytes;      // may pass the capacity; a record that does not fit whole is not written
  uint32_t capacityBytes;  // the space after the header, which starts out filled with 0xff
};

}  // namespace cl2cm
