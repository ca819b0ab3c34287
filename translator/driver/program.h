// The steps from OpenCL C to SIMD IR that all subcommands share.
#pragma once

#include <stdexcept>
#include <string_view>

#include "common/contract/compiler_protocol.h"
#include "translator/frontend/spirv/spirv.h"
#include "translator/passes/pipeline.h"

namespace cl2cm::driver {

// A fault in the user's input. The message is complete, with its location.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The line, with its end, that tells a user of any exception.
std::string describeFailure(const std::exception& error);

// Makes a compiled or linked module ready for lowering. A fault fails the result and goes to its log.
void completeProgram(frontend::Result& result);

// OpenCL C or SPIR-V.
frontend::Result compileUnit(const frontend::CompileRequest& request);
// compileUnit, then completeProgram.
frontend::Result buildProgram(const frontend::CompileRequest& request);

// What is assumed where no launch is known: separate buffers, RGBA images of normalised bytes, a nearest clamp-to-edge
// sampler, 4 KB per local argument, and the required local size or else 64x1x1.
Specialization defaultSpecialization(const KernelSignature& kernel);

passes::PassOptions passOptions(const devices::Device& device, const VariantTarget& target);

// passes::lowerKernel, with checked input. Throws InputError.
passes::SimdKernel lower(const ir::Module& program, std::string_view kernelName, const Specialization& specialization,
                         const passes::PassOptions& options, passes::Versions versions = passes::Versions::AsPlanned);

}  // namespace cl2cm::driver
