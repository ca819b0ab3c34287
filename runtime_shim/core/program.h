#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "common/storage/program_binary.h"
#include "runtime_shim/core/context.h"
#include "runtime_shim/core/executable.h"
#include "runtime_shim/core/platform.h"

namespace cl2cm::runtime {

using storage::ProgramBinary;

class Program : public Object<Program, cl_program, ObjectKind::Program, CL_INVALID_PROGRAM> {
 public:
  // Empty for all of the context's.
  using Devices = std::vector<Ref<ComputeDevice>>;

  struct State {
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    ProgramBinary binary;
    std::shared_ptr<Executable> executable;
    Ref<Event> gate;  // of a build in progress
    Devices devices;
    std::shared_ptr<const State> earlier;  // which holds for the other devices
  };

  Program(Context& context, std::string source);
  Program(Context& context, ProgramBinary binary);
  // The bytes must be a whole SPIR-V module.
  Program(Context& context, std::span<const char> module);

  struct Callback {
    void(CL_CALLBACK* function)(cl_program, void*) = nullptr;
    void* userData = nullptr;
  };

  // These return the API's code for a build that was attempted, and throw if it could not be. With a callback they
  // return once it has begun.
  cl_int build(const std::string& options, Callback callback, Devices devices = {});
  cl_int compile(const std::string& options, std::vector<SourceFile> headers, Callback callback, Devices devices);
  cl_int link(const std::string& options, bool createLibrary, Callback callback, Devices devices);
  // For the builds that follow.
  void specialize(uint32_t constant, std::string_view value);
  // For whatever needs the outcome of a build, as many hosts ask for it without waiting for their callback.
  void awaitBuild() const;

  // After the latest build, for whichever devices that was.
  std::shared_ptr<const State> state() const;
  std::shared_ptr<const State> stateFor(const ComputeDevice& device) const;
  std::string writeBinary(const ComputeDevice& device) const;

  const Ref<Context> context;
  const std::optional<std::string> source;
  const std::optional<std::string> spirv;
  std::atomic<unsigned> kernelCount = 0;
  std::atomic<bool> describesArguments = true;

 private:
  struct Order {
    std::vector<SourceUnit> units;
    cl_program_binary_type type;
    std::string options;
    cl_int invalidOptionsCode;
    cl_int failureCode;
    Devices devices;
  };

  SourceUnit sourceUnit(const std::string& options, std::vector<SourceFile> headers) const;
  cl_int begin(Order order, Callback callback);
  cl_int produce(const Order& order, State& next) const;
  std::shared_ptr<const BuiltProgram> tryBuild(const Order& order) const;
  void setState(std::shared_ptr<const State> state);

  bool isCompilable() const { return source || spirv; }

  std::shared_ptr<const State> state_;
  std::map<uint32_t, std::string> constants_;
};

}  // namespace cl2cm::runtime
