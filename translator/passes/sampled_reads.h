// Reads of images that a device's sampler unit takes over from the built-in library.
#pragma once

#include <optional>

#include "translator/passes/pass.h"
#include "translator/passes/simplifier.h"

namespace cl2cm::passes {

// The results of a call of this library function, if the sampler can give them.
std::optional<ir::Values> readBySampler(const PassContext& context, Simplifier& b, std::string_view callee,
                                        const ir::Values& arguments);

}  // namespace cl2cm::passes
