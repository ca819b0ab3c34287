#include "common/contract/compiler_protocol.h"

#include "common/system/hash.h"

namespace cl2cm {

std::string programKey(const std::string& ir) { return support::hashHex({ir}); }

}  // namespace cl2cm
