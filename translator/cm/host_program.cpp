#include "translator/cm/host_program.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "translator/cm/printing/names.h"

namespace cl2cm::cm {
namespace {

using Kind = CmParamKind;

constexpr llvm::StringRef kTemplate =
#include "host_program_text.inc"
    ;
// What each driver puts in place of the template's marks, with such a mark between two parts.
constexpr llvm::StringRef kCmDeviceParts =
#include "host_cm_device_text.inc"
    ;
constexpr llvm::StringRef kLevelZeroParts =
#include "host_level_zero_text.inc"
    ;

constexpr uint32_t kConstQualifier = 1;  // CL_KERNEL_ARG_TYPE_CONST
constexpr uint32_t kSampleSide = 64;

struct HostType {
  std::string_view opencl;
  std::string_view name;
  uint32_t bytes;
};

// Of the scalars in a type such as "float4*".
HostType elementType(const ArgInfo& arg) {
  constexpr HostType kTypes[] = {{"float", "float", 4},   {"double", "double", 8}, {"char", "int8_t", 1},
                                 {"uchar", "uint8_t", 1}, {"short", "int16_t", 2}, {"ushort", "uint16_t", 2},
                                 {"int", "int32_t", 4},   {"uint", "uint32_t", 4}, {"long", "int64_t", 8},
                                 {"ulong", "uint64_t", 8}};
  const std::string_view name = arg.canonicalTypeName;
  const HostType* type =
      std::ranges::find(kTypes, name.substr(0, name.find_first_of("0123456789*")), &HostType::opencl);
  if (type != std::end(kTypes)) return *type;
  return arg.kind == ArgKind::Value && arg.size % 4 == 0 ? HostType{"", "int32_t", 4} : HostType{"", "uint8_t", 1};
}

bool isMemory(const ArgInfo& arg) {
  return arg.kind == ArgKind::GlobalBuffer || arg.kind == ArgKind::ConstantBuffer || arg.kind == ArgKind::Image;
}

class KernelHost {
 public:
  explicit KernelHost(const KernelSummary& kernel)
      : kernel_(kernel), args_(kernel.signature.args), contract_(kernel.contract) {
    Names names;
    for (const char* own : {"program", "range", "launch", "fill", "repeated", "valueAt", "printChecksum", "kSide",
                            "kBufferBytes", "Memory", "Program", "Image", "Launch", "Range", "Size", "host", "rows"})
      names.local(own);
    for (const ArgInfo& arg : args_) names_.push_back(names.local(arg.name.empty() ? "arg" : arg.name));
  }

  std::string launcher() const {
    std::string text = fmt::format("\nvoid launch_{}(Program program, const Range& range", contract_.kernel);
    for (size_t i = 0; i < args_.size(); ++i) text += fmt::format(",\n    {} {}", typeOf(args_[i]), names_[i]);
    text += ") {\n";
    for (const std::string& condition : assumptions()) text += "  ASSUME(" + condition + ");\n";
    const std::string unit =
        contract_.lanes != 0 ? "range.local" : fmt::format("{{{}}}", fmt::join(contract_.unitSize, ", "));
    text += fmt::format("  Launch launch(program, \"{}\", range, {});\n", contract_.kernel, unit);
    if (std::ranges::count(contract_.params, Kind::View, &CmParam::kind) != 0)
      text += fmt::format("  int rows[{}];  // of the views, by parameter\n", contract_.params.size());
    for (const CmParam& param : contract_.params) text += fmt::format("  {};  // {}\n", passing(param), param.name);
    const std::string threads = contract_.lanes != 0
                                    ? fmt::format("({} + {}) / {}", kItems, contract_.lanes - 1, contract_.lanes)
                                    : std::to_string(contract_.threadsPerGroup);
    return text + "  launch.run(" + threads + ");\n}\n";
  }

  std::string sample() const {
    std::string text = "  {\n";
    std::string arguments;
    std::string checksums;
    for (uint32_t i = 0; i < args_.size(); ++i) {
      const ArgInfo& arg = args_[i];
      const ArgSpecialization& assumed = contract_.assumes.args[i];
      arguments += ", " + (isMemory(arg) ? names_[assumed.aliasClass] : sampleValue(arg, assumed));
      if (!isMemory(arg) || assumed.aliasClass != i) continue;
      // An image's rows have room for the largest pixels.
      text += arg.kind == ArgKind::Image
                  ? fmt::format("    Image {}(kBufferBytes, kSide, kSide, 16 * kSide, {}, {});\n", names_[i],
                                assumed.channelOrder, assumed.channelType)
                  : fmt::format("    Memory {}(kBufferBytes);\n", names_[i]);
      text += fmt::format("    fill<{}>({});\n", elementType(arg).name, names_[i]);
      if (arg.written && (arg.typeQualifiers & kConstQualifier) == 0)
        checksums += fmt::format("    printChecksum(\"{}.{}\", {});\n", contract_.kernel, names_[i], names_[i]);
    }
    const std::array local =
        contract_.assumes.localSize == kAnyLocalSize ? std::array{kSampleSide, 1U, 1U} : contract_.assumes.localSize;
    std::array<uint32_t, 3> global{};
    for (uint32_t d = 0; d < 3; ++d)
      global[d] = d < kernel_.dimensions || local[d] > 1 ? (kSampleSide + local[d] - 1) / local[d] * local[d] : 1;
    return text + fmt::format("    launch_{}(program, {{{}, {{{}}}, {{{}}}, {{}}}}{});\n{}  }}\n", contract_.kernel,
                              global[2] > 1   ? 3
                              : global[1] > 1 ? 2
                                              : 1,
                              fmt::join(global, ", "), fmt::join(local, ", "), arguments, checksums);
  }

 private:
  static constexpr std::string_view kItems = "range.local[0] * range.local[1] * range.local[2]";

  static std::string typeOf(const ArgInfo& arg) {
    if (arg.kind != ArgKind::Value)
      return arg.kind == ArgKind::Image ? "const Image&" : isMemory(arg) ? "const Memory&" : "unsigned";
    const HostType type = elementType(arg);
    return type.bytes == arg.size ? std::string(type.name)
                                  : fmt::format("std::array<{}, {}>", type.name, arg.size / type.bytes);
  }

  static std::string sampleValue(const ArgInfo& arg, const ArgSpecialization& assumed) {
    if (arg.kind != ArgKind::Value)
      return std::to_string(arg.kind == ArgKind::Sampler ? assumed.sampler : assumed.localBytes);
    if (assumed.value) return std::to_string(*assumed.value);
    const HostType type = elementType(arg);
    const char* value = type.name.ends_with("_t") ? "kSide" : "1";
    return type.bytes == arg.size ? value
                                  : fmt::format("repeated<{}, {}>({})", type.name, arg.size / type.bytes, value);
  }

  std::vector<std::string> assumptions() const {
    const Specialization& assumes = contract_.assumes;
    std::vector<std::string> all;
    if (contract_.lanes != 0)
      all.push_back(fmt::format("{} <= {}", kItems, contract_.lanes * contract_.threadsPerGroup));
    if (kernel_.signature.observesGroup && assumes.localSize != kAnyLocalSize)
      all.push_back(fmt::format("range.local == Size({{{}}})", fmt::join(assumes.localSize, ", ")));
    if (!assumes.hasGlobalOffset) all.emplace_back("range.offset == Size()");
    for (int d = 0; d < 3 && !assumes.large; ++d)
      all.push_back(fmt::format("range.global[{0}] + range.offset[{0}] < 1 << 30", d));
    for (uint32_t i = 0; i < args_.size(); ++i) {
      const ArgSpecialization& arg = assumes.args[i];
      const std::string& name = names_[i];
      if (arg.value) all.push_back(fmt::format("{} == {}", name, *arg.value));
      if (args_[i].kind == ArgKind::Sampler) all.push_back(fmt::format("{} == {}", name, arg.sampler));
      if (args_[i].kind == ArgKind::LocalBuffer) all.push_back(fmt::format("{} <= {}", name, arg.localBytes));
      if (args_[i].kind == ArgKind::Image)
        all.push_back(fmt::format("{0}.order == {1} && {0}.type == {2}", name, arg.channelOrder, arg.channelType));
      if (!isMemory(args_[i])) continue;
      std::string separate = assumes.large ? "true" : name + ".size < 1 << 30";
      for (uint32_t other = 0; other < i; ++other) {
        if (isMemory(args_[other]))
          separate += fmt::format(" && {}.bytes {} {}.bytes", name,
                                  assumes.args[other].aliasClass == arg.aliasClass ? "==" : "!=", names_[other]);
      }
      all.push_back(separate);
    }
    return all;
  }

  std::string valueAt(uint32_t arg, uint32_t offset, uint32_t size) const {
    return size == args_[arg].size && elementType(args_[arg]).bytes == size
               ? names_[arg]
               : fmt::format("valueAt<int{}_t>(&{}, {})", 8 * size, names_[arg], offset);
  }

  std::string pitchOf(const CmParam& view) const {
    std::vector<std::string> terms;
    for (const CmPitchTerm& term : view.pitch) {
      std::string& text = terms.emplace_back(fmt::format("int64_t{{{}}}", term.scale));
      for (const CmScalarRef& scalar : term.scalars) text += " * " + valueAt(scalar.arg, scalar.offset, scalar.size);
      if (term.globalSize) text += fmt::format(" * range.global[{}]", *term.globalSize);
    }
    return terms.empty() ? names_[view.arg] + ".rowPitch" : fmt::format("{}", fmt::join(terms, " + "));
  }

  std::string passing(const CmParam& param) const {
    constexpr const char* kImageFields[] = {"width", "height", "depth", "rowPitch", "slicePitch"};
    const auto scalar = [&](const auto& value) {
      return fmt::format("launch.scalar<int{}_t>({})", 8 * param.size, value);
    };
    const auto along = [&](const char* size) { return scalar(fmt::format("range.{}[{}]", size, param.index)); };
    switch (param.kind) {
      case Kind::Buffer: return "launch.buffer(" + names_[param.arg] + ")";
      case Kind::Address: return "launch.address(" + names_[param.arg] + ")";
      case Kind::View:
        return fmt::format("rows[{}] = launch.view({}, {})", &param - contract_.params.data(), names_[param.arg],
                           pitchOf(param));
      case Kind::Picture: return fmt::format("launch.picture({}, {})", names_[param.arg], param.size);
      case Kind::Sampler:
        return fmt::format("launch.sampler(CM_TEXTURE_ADDRESS_{})", param.index == kSamplerClampToEdge ? "CLAMP"
                                                                    : param.index == kSamplerRepeat    ? "WRAP"
                                                                                                       : "MIRROR");
      case Kind::Table:
        return fmt::format("launch.ownBuffer({}, std::vector<unsigned char>{{{}}}.data())", param.bytes.size(),
                           fmt::join(param.bytes, ", "));
      case Kind::Scratch: return fmt::format("launch.ownBuffer({} * launch.units())", param.size);
      case Kind::Locks: return fmt::format("launch.ownBuffer({})", param.size);
      case Kind::Printf: return "launch.ownBuffer(4096) /* it claims no capacity, so printf writes nothing */";
      case Kind::Value: {
        const bool isWhole = param.size == args_[param.arg].size;
        return "launch.scalar(" + (isWhole ? names_[param.arg] : valueAt(param.arg, param.index, param.size)) + ")";
      }
      case Kind::BufferAddress:
        return scalar(fmt::format("int64_t{{{}}} << 32", contract_.assumes.args[param.arg].aliasClass + 1));
      case Kind::ViewRows: return scalar(fmt::format("rows[{}]", param.index));
      case Kind::ImageField: return scalar(names_[param.arg] + "." + kImageFields[param.index]);
      case Kind::GlobalSize: return along("global");
      case Kind::GlobalOffset: return along("offset");
      case Kind::LocalSize: return along("local");
      case Kind::WorkDim: return scalar("range.dimensions");
      default: return scalar(0);
    }
  }

  const KernelSummary& kernel_;
  const std::vector<ArgInfo>& args_;
  const CmContract& contract_;
  std::vector<std::string> names_;
};

}  // namespace

std::string hostProgram(const std::vector<KernelSummary>& kernels) {
  std::string launchers;
  std::string samples;
  for (const KernelSummary& kernel : kernels) {
    const KernelHost host(kernel);
    launchers += host.launcher();
    samples += host.sample();
  }
  constexpr llvm::StringRef kMark = "@PART@";
  const bool needsLevelZero = !kernels.empty() && kernels[0].device.hasAddresses;
  std::string text = kTemplate.str();
  for (const llvm::StringRef part : llvm::split(needsLevelZero ? kLevelZeroParts : kCmDeviceParts, kMark))
    text.replace(text.find(kMark), kMark.size(), part);
  const auto [prelude, rest] = llvm::StringRef(text).split("@LAUNCHERS@");
  const auto [middle, ending] = rest.split("@SAMPLES@");
  return prelude.str() + launchers + middle.str() + samples + ending.str();
}

}  // namespace cl2cm::cm
