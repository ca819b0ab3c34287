// Answers to the tools' questions about a kernel.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "common/contract/specialization.h"
#include "common/survey/survey_protocol.h"
#include "translator/ir/ir.h"

namespace cl2cm::survey {

KernelTraits findTraits(const ir::Module& program, const KernelSignature& kernel, bool isRelaxed);
std::optional<std::vector<Reach>> findFootprint(const ir::Module& program, const KernelSignature& kernel,
                                                Specialization specialization, const Sketch& launch);
// A launch is valid if it stays within its memory, ends, has no race, and gives results that OpenCL defines. The trial
// interprets the front end's IR, so no pass can mislead it.
Trial runTrial(const ir::Module& program, const KernelSignature& kernel, Sketch launch, uint32_t shake);

// "exp" for the symbol "exp.float".
inline std::string_view builtinName(std::string_view symbol) { return symbol.substr(0, symbol.find('.')); }
bool isInexactBuiltin(std::string_view name);
// The scalar that an `arg` instruction reads.
uint64_t argumentBits(const ir::Instruction& arg, const KernelSignature& kernel, const Sketch& launch);
// The answer to a query that is the same for all work-items.
std::optional<uint64_t> uniformAnswer(const ir::QueryAttrs& query, const KernelSignature& kernel, const Sketch& launch);
// Any field but the data.
uint64_t imageField(ir::ImageField field, const SketchedArgument& image);

}  // namespace cl2cm::survey
