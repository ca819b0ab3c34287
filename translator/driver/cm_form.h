#pragma once

#include "translator/cm/lowered.h"

namespace cl2cm::driver {

// Lowers a kernel as planned, and in the other forms that only their lowered code can price: in one version, with a
// work-group in one thread, and with larger tiles. Gives the best.
cm::LoweredKernel lowerInBestForm(const ir::Module& program, std::string_view kernel,
                                  const Specialization& specialization, const passes::PassOptions& options);

}  // namespace cl2cm::driver
