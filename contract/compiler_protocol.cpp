#include "contract/compiler_protocol.h"

#include "support/hash.h"

namespace cl2cm {

std::string programKey(const std::string& ir) { return support::hashHex({ir}); }

}  // namespace cl2cm
