#include "translator/cm/host_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "translator/cm/format.h"

namespace cl2cm::cm {
namespace {

using Kind = CmParamKind;

constexpr uint32_t kConstQualifier = 1;  // CL_KERNEL_ARG_TYPE_CONST

constexpr std::string_view kOpening =
    R"(// A CmDevice host to start from. It launches each kernel once on sample data and prints a checksum of what was written.
//
// On a GPU:  c++ host.cpp -I/usr/include/igfxcmrt -ligfxcmrt -o host
//            cl2cm compile kernel.cpp --target tgllp -o kernel.isa && ./host kernel.isa
// Without:   c++ host.cpp -I/usr/include/igfxcmrt -L$LIB -Wl,-rpath,$LIB -lcl2cm-cmrt -o host && ./host kernel.cpp
//            where LIB is cl2cm's folder lib/cl2cm, whose software device takes the CM source itself.
#include <cm_rt.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <vector>

#define CHECK(call) check(call, #call)

namespace host {

// The sample data: each range, image side and integer argument has this size, and each buffer has this many bytes.
const int kSide = 64;
const unsigned kBufferBytes = 1 << 20;

CmDevice* device = nullptr;

void check(int status, const char* call) {
  if (status == CM_SUCCESS) return;
  std::fprintf(stderr, "%s failed with status %d\n", call, status);
  std::exit(1);
}

// Host memory that the GPU uses in place.
struct Memory {
  unsigned size;
  unsigned char* bytes;
  CmBufferUP* buffer = nullptr;
  SurfaceIndex* index = nullptr;

  explicit Memory(unsigned wanted) : size((wanted + 4095) / 4096 * 4096), bytes(static_cast<unsigned char*>(aligned_alloc(4096, size))) {
    if (bytes == nullptr) check(CM_OUT_OF_HOST_MEMORY, "aligned_alloc");
    std::memset(bytes, 0, size);
    CHECK(device->CreateBufferUP(size, bytes, buffer));
    CHECK(buffer->GetIndex(index));
  }
  ~Memory() {
    device->DestroyBufferUP(buffer);
    std::free(bytes);
  }

  template <typename T>
  void fill() {
    for (unsigned i = 0; i < size / sizeof(T); ++i) reinterpret_cast<T*>(bytes)[i] = static_cast<T>(i % 61);
  }

  void printChecksum(const char* name) const {
    uint32_t hash = 2166136261u;  // FNV-1a
    for (unsigned i = 0; i < size; ++i) hash = (hash ^ bytes[i]) * 16777619u;
    std::printf("%s %08x\n", name, hash);
  }
};

template <typename T>
void setScalar(CmKernel* kernel, unsigned position, T value) {
  CHECK(kernel->SetKernelArg(position, sizeof(T), &value));
}

void setSurface(CmKernel* kernel, unsigned position, SurfaceIndex* index) {
  CHECK(kernel->SetKernelArg(position, sizeof(SurfaceIndex), index));
}

void launch(CmKernel* kernel, unsigned threadsPerGroup, const unsigned groups[3]) {
  CmQueue* queue = nullptr;
  CmTask* task = nullptr;
  CmThreadGroupSpace* space = nullptr;
  CmEvent* event = nullptr;
  CHECK(device->CreateQueue(queue));
  CHECK(device->CreateTask(task));
  CHECK(task->AddKernel(kernel));
  CHECK(device->CreateThreadGroupSpaceEx(threadsPerGroup, 1, 1, groups[0], groups[1], groups[2], space));
  CHECK(queue->EnqueueWithGroup(task, event, space));
  int status = CM_EXCEED_MAX_TIMEOUT;
  // A wait times out after two seconds while the task runs, and at once if the GPU was reset.
  for (bool waited = true; status == CM_EXCEED_MAX_TIMEOUT && waited;) {
    const auto start = std::chrono::steady_clock::now();
    status = event->WaitForTaskFinished();
    waited = std::chrono::steady_clock::now() - start > std::chrono::seconds(1);
  }
  CHECK(status);
  CHECK(queue->DestroyEvent(event));
  CHECK(device->DestroyThreadGroupSpace(space));
  CHECK(device->DestroyTask(task));
}
)";

constexpr std::string_view kView = R"(
// The same memory as a 2-D surface. Where the pitch allows none, `rows` is 0 and the kernel takes its edge path.
struct View {
  int rows = 0;
  CmSurface2DUP* surface = nullptr;
  SurfaceIndex* index = reinterpret_cast<SurfaceIndex*>(CM_NULL_SURFACE);

  View(const Memory& memory, unsigned pitch) {
    const unsigned height = memory.size / pitch;
    unsigned devicePitch = 0;
    unsigned size = 0;
    if (device->GetSurface2DInfo(pitch, height, CM_SURFACE_FORMAT_A8, devicePitch, size) != CM_SUCCESS) return;
    if (devicePitch != pitch || size > memory.size) return;
    CHECK(device->CreateSurface2DUP(pitch, height, CM_SURFACE_FORMAT_A8, memory.bytes, surface));
    CHECK(surface->GetIndex(index));
    rows = height;
  }
  ~View() {
    if (surface != nullptr) device->DestroySurface2DUP(surface);
  }
};
)";

constexpr std::string_view kMain = R"(
}}  // namespace host

int main(int argc, char** argv) {{
  using namespace host;
  std::ifstream file(argc == 2 ? argv[1] : "", std::ios::binary);
  std::vector<char> code((std::istreambuf_iterator<char>(file)), std::istreambuf_iterator<char>());
  if (code.empty()) {{
    std::fprintf(stderr, "usage: %s COMPILED_KERNELS\n", argv[0]);
    return 2;
  }}
  unsigned version = 0;
  CmProgram* program = nullptr;
  CHECK(CreateCmDevice(device, version));
  // The driver's JIT cannot read what ocloc makes. Drop the option for a binary from cmc that spills.
  CHECK(device->LoadProgram(code.data(), code.size(), program, "nojitter"));
{}  CHECK(DestroyCmDevice(device));
}}
)";

// The C type of a buffer's scalars, from a name such as "float4*".
std::string_view elementType(const ArgInfo& arg) {
  constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
      {"float", "float"}, {"double", "double"}, {"short", "int16_t"}, {"ushort", "uint16_t"},
      {"int", "int32_t"}, {"uint", "uint32_t"}, {"long", "int64_t"},  {"ulong", "uint64_t"}};
  const std::string_view name = arg.canonicalTypeName;
  for (const auto& [opencl, host] : kTypes) {
    if (name.substr(0, name.find_first_of("0123456789*")) == opencl) return host;
  }
  return "uint8_t";
}

class LaunchWriter {
 public:
  explicit LaunchWriter(const KernelSummary& kernel) : kernel_(kernel), contract_(kernel.contract) {}

  std::string write(const std::string& functionName) {
    const auto& unit = contract_.unitSize;
    const auto extent = [&](uint32_t dimension) {
      const bool isUsed = unit[dimension] > 1 || std::ranges::any_of(contract_.params, [&](const CmParam& param) {
                            return param.kind == Kind::UnitBase && param.index == dimension;
                          });
      // A work-group's size must divide the range.
      const uint32_t local = contract_.assumes.localSize[dimension];
      return !isUsed ? "1" : local > 1 ? fmt::format("(kSide + {}) / {} * {}", local - 1, local, local) : "kSide";
    };
    std::string text = fmt::format("\nvoid {}(CmProgram* program) {{\n", functionName);
    text += fmt::format("const unsigned range[3] = {{{}, {}, {}}};\n", extent(0), extent(1), extent(2));
    text += fmt::format("const unsigned unit[3] = {{{}}};\n", fmt::join(unit, ", "));
    text += "unsigned groups[3];\nfor (int d = 0; d < 3; ++d) groups[d] = (range[d] + unit[d] - 1) / unit[d];\n\n";

    std::string arguments;
    for (size_t i = 0; i < contract_.params.size(); ++i) {
      const CmParam& param = contract_.params[i];
      arguments += param.isSurface() ? fmt::format("setSurface(kernel, {}, {}.index);\n", i, surface(param))
                                     : fmt::format("setScalar<{}>(kernel, {}, {});  // {}\n", scalarType(param), i,
                                                   scalar(param), param.name);
    }
    text += objects_ + "\nCmKernel* kernel = nullptr;\n";
    text += fmt::format("CHECK(device->CreateKernel(program, \"{}\", kernel));\n{}", contract_.kernel, arguments);
    text +=
        fmt::format("launch(kernel, {}, groups);\nCHECK(device->DestroyKernel(kernel));\n", contract_.threadsPerGroup);
    return text + checksums_ + "}\n";
  }

 private:
  std::string memoryOf(uint32_t arg) {
    const ArgInfo& info = kernel_.signature.args[arg];
    const auto buffer = std::ranges::find_if(
        contract_.params, [&](const CmParam& param) { return param.kind == Kind::Buffer && param.arg == arg; });
    const std::string name = (buffer != contract_.params.end() ? buffer->name : fmt::format("arg{}", arg)) + "Memory";
    if (!declared_.insert(arg).second) return name;
    objects_ += fmt::format("Memory {0}(kBufferBytes);\n{0}.fill<{1}>();\n", name, elementType(info));
    if (info.written && (info.typeQualifiers & kConstQualifier) == 0)
      checksums_ +=
          fmt::format("{}.printChecksum(\"{}.{}\");\n", name, contract_.kernel, name.substr(0, name.size() - 6));
    return name;
  }

  std::string pitchOf(const CmParam& view) const {
    std::vector<std::string> terms;
    for (const CmPitchTerm& term : view.pitch) {
      std::string text = std::to_string(term.scale);
      for (size_t i = 0; i < term.scalars.size(); ++i) text += " * kSide";
      terms.push_back(term.globalSize ? fmt::format("{} * range[{}]", text, *term.globalSize) : text);
    }
    return terms.empty() ? std::string(kImagePitch) : fmt::format("{}", fmt::join(terms, " + "));
  }

  std::string surface(const CmParam& param) {
    if (param.kind == Kind::Buffer) return memoryOf(param.arg);
    const std::string name = param.name + (param.kind == Kind::View ? "View" : "Memory");
    if (param.kind == Kind::View) {
      const std::string memory = memoryOf(param.arg);
      objects_ += fmt::format("View {}({}, {});\n", name, memory, pitchOf(param));
    } else if (param.kind == Kind::Table) {
      objects_ += fmt::format(
          "static const unsigned char {0}Bytes[] = {{{1}}};\nMemory {2}(sizeof {0}Bytes);\n"
          "std::memcpy({2}.bytes, {0}Bytes, sizeof {0}Bytes);\n",
          param.name, fmt::join(param.bytes, ", "), name);
    } else if (param.kind == Kind::Scratch) {
      objects_ += fmt::format("Memory {}({} * groups[0] * groups[1] * groups[2]);\n", name, param.size);
    } else if (param.kind == Kind::Locks) {
      objects_ += fmt::format("Memory {}({});\n", name, param.size);
    } else {
      objects_ += fmt::format("Memory {}(4096);  // it claims no capacity, so printf writes nothing\n", name);
    }
    return name;
  }

  std::string scalarType(const CmParam& param) const {
    const std::string_view type = param.kind == Kind::Value ? elementType(kernel_.signature.args[param.arg]) : "";
    return std::string(type == "float" || type == "double" ? type : fmt::format("int{}_t", param.size * 8));
  }

  std::string scalar(const CmParam& param) const {
    switch (param.kind) {
      case Kind::Value: return scalarType(param).starts_with("int") ? "kSide" : "1";
      case Kind::BufferAddress:
        return fmt::format("int64_t{{{}}} << 32", contract_.assumes.args[param.arg].aliasClass + 1);
      case Kind::ViewRows: return contract_.params[param.index].name + "View.rows";
      case Kind::GlobalSize: return fmt::format("range[{}]", param.index);
      case Kind::WorkDim: return "range[2] > 1 ? 3 : range[1] > 1 ? 2 : 1";
      case Kind::ImageField:
        switch (static_cast<CmImageField>(param.index)) {
          case CmImageField::Depth: return "1";
          case CmImageField::RowPitch: return std::string(kImagePitch);
          case CmImageField::SlicePitch: return fmt::format("{} * kSide", kImagePitch);
          default: return "kSide";
        }
      default: return "0";
    }
  }

  static constexpr std::string_view kImagePitch = "16 * kSide";  // room for the largest pixels

  const KernelSummary& kernel_;
  const CmContract& contract_;
  std::set<uint32_t> declared_;
  std::string objects_;
  std::string checksums_;
};

}  // namespace

std::string hostProgram(const std::vector<KernelSummary>& kernels) {
  std::string text(kOpening);
  const bool hasViews = std::ranges::any_of(kernels, [](const KernelSummary& kernel) {
    return std::ranges::count(kernel.contract.params, Kind::View, &CmParam::kind) != 0;
  });
  if (hasViews) text += kView;
  std::string calls;
  for (const KernelSummary& kernel : kernels) {
    const std::string name = "run_" + kernel.contract.kernel;
    text += LaunchWriter(kernel).write(name);
    calls += "  " + name + "(program);\n";
  }
  return format(text + fmt::format(kMain, calls));
}

}  // namespace cl2cm::cm
