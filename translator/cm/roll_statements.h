#pragma once

#include <functional>
#include <string>

namespace cl2cm::cm {

// Folds runs of statements that differ only in evenly stepping numbers into loops under `#pragma unroll`. The body has
// one statement a line, indented by its depth. `counterAt` names the counter of a loop nested in that many others.
std::string rollStatements(const std::string& body, const std::function<std::string(unsigned)>& counterAt);

}  // namespace cl2cm::cm
