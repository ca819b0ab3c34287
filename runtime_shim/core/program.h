#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/storage/program_binary.h"
#include "runtime_shim/core/context.h"
#include "runtime_shim/core/variant_set.h"

namespace cl2cm::runtime {

using storage::ProgramBinary;

// A built program and the variants of its kernels, which kernel objects and launches share.
struct Executable {
  explicit Executable(std::shared_ptr<const BuiltProgram> built)
      : program(std::move(built)), variants(program->result.kernels.size()) {}

  const std::shared_ptr<const BuiltProgram> program;
  std::vector<VariantSet> variants;
};

class Program : public Object<Program, cl_program, ObjectKind::Program, CL_INVALID_PROGRAM> {
 public:
  struct State {
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    ProgramBinary binary;
    std::shared_ptr<Executable> executable;
  };

  Program(Context& context, std::string source);
  Program(Context& context, ProgramBinary binary);

  // These return the API's code for a build that was attempted, and throw if it could not be.
  cl_int build(const std::string& options);
  cl_int compile(const std::string& options, std::vector<SourceFile> headers);
  cl_int link(const std::string& options, bool createLibrary);

  std::shared_ptr<const State> state() const;
  std::string writeBinary() const;

  const Ref<Context> context;
  const std::optional<std::string> source;
  std::atomic<unsigned> kernelCount = 0;
  std::atomic<bool> describesArguments = true;

 private:
  struct FailureCodes {
    cl_int invalidOptions;
    cl_int failure;
  };

  SourceUnit sourceUnit(const std::string& options, std::vector<SourceFile> headers) const;
  cl_int produce(std::vector<SourceUnit> units, cl_program_binary_type type, const std::string& options,
                 FailureCodes codes);
  void setState(std::shared_ptr<const State> state);

  std::shared_ptr<const State> state_;
};

}  // namespace cl2cm::runtime
