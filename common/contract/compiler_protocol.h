// What the runtime asks of `cl2cm-compiler serve`. The server reads a Request from descriptor 0, writes one Reply to
// descriptor 1, and repeats until its input ends. serialization.h encodes them and message_stream.h frames them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/contract/kernel_signature.h"
#include "common/contract/specialization.h"

namespace cl2cm {

struct SourceFile {
  std::string name;
  std::string text;

  bool operator==(const SourceFile&) const = default;
};

struct SourceUnit {
  std::string source;   // as the host gave it: text in any encoding, or a SPIR-V module
  std::string options;  // as the host wrote them
  // Found before any real file. A relative name is one of clCompileProgram's include names. An absolute name stands in
  // for the file at that path, which is how a program binary is rebuilt without its include directories.
  std::vector<SourceFile> headers;
  std::string workingDirectory;  // relative include paths start here; it may no longer exist
};

// Optional features, whose macros and types a kernel sees only when the device has them.
struct DeviceFeatures {
  bool doubles = true;
};

struct BuildRequest {
  std::vector<SourceUnit> units;
  bool link = true;  // when false, undefined functions are no error, and the result needs no IR or kernels
  DeviceFeatures features;
};

enum class BuildStatus : uint8_t { Success, InvalidOptions, Failure };

// What the buffer of a program's variables holds before the first launch.
struct ProgramVariables {
  uint64_t size = 0;
  std::string bytes;               // the rest is zero
  std::vector<uint64_t> pointers;  // where it holds offsets, to which the buffer's own address must be added
};

struct BuildResult {
  BuildStatus status = BuildStatus::Failure;
  std::string log;
  std::string ir;  // opaque to the runtime
  std::vector<KernelSignature> kernels;
  std::vector<SourceFile> includedFiles;  // the real files that were read, by absolute path; none of the compiler's own
  std::vector<std::string> absentFiles;   // where an #include looked and found nothing
  ProgramVariables variables;
};

enum class TargetKind : uint8_t {
  Cpu,     // a shared object (cpu_kernel_abi.h); the name is a CPU level, or empty for the host's best
  CmText,  // CM source; the name is a GPU, or empty
  // Code for CmDevice::LoadProgram, made from CM. The name is a GPU.
  GpuBinary,       // a CISA container, with as narrow a gang as it takes not to spill
  SoftwareDevice,  // a shared object (cm/cm_device_abi.h)
  IntelEmulator,   // a shared object that is linked against Intel's emulator
};

// How hard the compiler works on code for a CPU. Quick code gives the same results, sooner and more slowly.
enum class Effort : uint8_t { Tuned, QuickIfLarge, Quick };

struct VariantTarget {
  TargetKind kind = TargetKind::Cpu;
  std::string name;
  uint32_t gangCols = 0;  // zero leaves the shape to the compiler
  uint32_t gangRows = 0;
  uint32_t maxGangsPerGroup = 0;  // zero for the target's usual limit
  bool flushesDenormals = false;  // of CM; on a CPU the runtime sets that mode
  Effort effort = Effort::Tuned;
  uint32_t rival = 0;  // of the cheapest plan, counted from 1

  // The rest is for code that is made from CM.
  std::optional<SourceFile> cm;  // stands in for the translation, so that the request needs no program
  std::string toolchain;         // cmToolchainIdentity, which keeps the code of other tools apart in a cache
  std::string emulatorPrefix;    // where Intel's emulator is installed
  bool optimize = false;         // for the software device; it takes several times as long
};

struct VariantRequest {
  // A hash of the IR, under which the server may keep the parsed program. The client first leaves `ir` empty, and
  // repeats the request with it when the reply says needsIr. After a build the key is programKey(result.ir).
  std::string programKey;
  std::string ir;
  std::string kernel;
  Specialization specialization;
  VariantTarget target;
};

struct VariantResult {
  bool succeeded = false;
  bool needsIr = false;
  uint64_t tuningTime = 0;  // of quick code: the nanoseconds that tuned code would take to make
  uint32_t rivals = 0;      // plans that only timing can tell from the cheapest
  uint64_t patience = 0;    // the nanoseconds of running that justify compiling one
  std::string log;
  std::string code;
  std::string cm;         // what the code was made from, if that was CM
  bool suitsJit = false;  // whether the media driver's JIT can read the GpuBinary
};

// Each holds exactly one of its two members.
struct Request {
  std::optional<BuildRequest> build;
  std::optional<VariantRequest> variant;
};

struct Reply {
  std::optional<BuildResult> build;
  std::optional<VariantResult> variant;
};

std::string programKey(const std::string& ir);

}  // namespace cl2cm
