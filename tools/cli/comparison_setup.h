// What diff, replay and check have in common.
#pragma once

#include "tools/cli/commands.h"

namespace cl2cm::cli {

inline constexpr int kCouldNotCompare = 2;

// Throws for an output that could not be written, so that a long run does not end in that error.
diff::RecorderOptions prepareOutputs(const ComparisonOptions& options);
// POCL unless the options name others. Their names go into the report.
diff::References startReferences(const ComparisonOptions& options, diff::Report& report,
                                 const std::atomic<bool>* interrupted = nullptr);
std::string overrideDirectory(const ComparisonOptions& options);
// Writes the report in each form that was asked for.
void publish(diff::Report& report, const ComparisonOptions& options, int textOutput, bool withCm = true);

}  // namespace cl2cm::cli
