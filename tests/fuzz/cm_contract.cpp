#include "common/contract/cm_contract.h"

#include "tests/fuzz/target.h"

namespace cl2cm::fuzz {

// The corpus is testdata/expected_cm.
std::vector<std::string> seeds() { return {}; }

void parse(std::string_view input) {
  try {
    parseCmContracts(input);
  } catch (const CmContractError&) {
  }
}

}  // namespace cl2cm::fuzz
