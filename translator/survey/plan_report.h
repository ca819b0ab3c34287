// Why a kernel variant is as fast as it is.
#pragma once

#include <functional>

#include "common/survey/survey_protocol.h"
#include "translator/passes/kernel.h"

namespace cl2cm::survey {

// The text of one of a module's files.
using SourceReader = std::function<std::string(uint32_t file)>;

// `assembly` is that of a CPU, in which spills are counted, or empty.
PlanReport describePlan(const passes::SimdKernel& kernel, std::string_view assembly, const SourceReader& readSource);

// The share of a launch's gangs that pass the test for the interior version. Nothing if that needs memory which the
// sketch lacks.
std::optional<double> findInteriorShare(const passes::SimdKernel& kernel, const Sketch& launch);

// The kernel's test for its interior version, or else its windows outside loops, which each hold one.
std::vector<const ir::Instruction*> edgeTestsOf(const passes::SimdKernel& kernel);

}  // namespace cl2cm::survey
