#include <CL/cl.h>

#include <algorithm>
#include <cstdio>
#include <map>

#include "common/contract/variables_setup.h"
#include "translator/cpu_library/entry_points.h"

namespace cl2cm::library {
namespace {

using std::to_string;

// Names that OpenCL C leaves free and that C, C++ or their usual headers do not.
constexpr std::string_view kReservedWords =
    " alignas alignof and and_eq asm bitand bitor catch class compl complex concept constexpr consteval constinit "
    "decltype delete errno explicit export friend I linux mutable namespace new noexcept not not_eq nullptr operator "
    "or "
    "or_eq protected public range requires static_assert stderr stdin stdout template this thread_local throw try "
    "typeid typename typeof unix using virtual wchar_t xor xor_eq ";

std::string scalarType(const std::string& openClType) {
  static const std::map<std::string, std::string> kTypes{
      {"char", "int8_t"},   {"uchar", "uint8_t"}, {"short", "int16_t"}, {"ushort", "uint16_t"},
      {"int", "int32_t"},   {"uint", "uint32_t"}, {"long", "int64_t"},  {"ulong", "uint64_t"},
      {"half", "uint16_t"}, {"float", "float"},   {"double", "double"}};
  const auto found = kTypes.find(openClType);
  return found == kTypes.end() ? "" : found->second;
}

// The scalar that an array of this type is made of, or void.
std::string componentType(const std::string& openClType) {
  const std::string scalar = scalarType(openClType.substr(0, openClType.find_last_not_of("0123456789*") + 1));
  return scalar.empty() ? "void" : scalar;
}

bool isPassedByValue(const ArgInfo& arg) {
  return arg.kind == ArgKind::Value && !scalarType(arg.canonicalTypeName).empty();
}

std::string parameterType(const ArgInfo& arg) {
  switch (arg.kind) {
    case ArgKind::Image: return "const cl2cm_image*";
    case ArgKind::Sampler: return "uint32_t";
    case ArgKind::LocalBuffer: return "size_t";
    default:
      if (isPassedByValue(arg)) return scalarType(arg.canonicalTypeName);
      const bool isConst = arg.kind != ArgKind::GlobalBuffer || (arg.typeQualifiers & CL_KERNEL_ARG_TYPE_CONST);
      return (isConst ? "const " : "") + componentType(arg.canonicalTypeName) + "*";
  }
}

std::string parameterName(const KernelSignature& kernel, const ArgInfo& arg) {
  std::string name = arg.name;
  if (kReservedWords.find(" " + name + " ") == std::string_view::npos && !name.ends_with("_t")) return name;
  do {
    name += '_';
  } while (std::ranges::count(kernel.args, name, &ArgInfo::name));
  return name;
}

std::string prototype(const EntryPoint& entry) {
  std::string text = "int " + entry.function + "(const cl2cm_range* range";
  for (const ArgInfo& arg : entry.kernel.args)
    text += ", " + parameterType(arg) + " " + parameterName(entry.kernel, arg);
  return text + ")";
}

std::string localSize(const Specialization& specialization) {
  const auto [x, y, z] = specialization.localSize;
  return to_string(x) + "," + to_string(y) + "," + to_string(z);
}

std::string describeArgument(const ArgInfo& arg, const ArgSpecialization& assumed) {
  char text[64] = "";
  if (arg.kind == ArgKind::Image) {
    std::snprintf(text, sizeof text, "channel order %#x, type %#x", assumed.channelOrder, assumed.channelType);
  } else if (arg.kind == ArgKind::Sampler) {
    std::snprintf(text, sizeof text, "the CLK_* bits %#x", assumed.sampler);
  } else if (arg.kind == ArgKind::LocalBuffer) {
    std::snprintf(text, sizeof text, "its size, up to %u bytes", assumed.localBytes);
  } else if (arg.kind == ArgKind::Value && !isPassedByValue(arg)) {
    return "the address of one " + arg.canonicalTypeName + " of " + to_string(arg.size) + " bytes";
  } else if (arg.kind != ArgKind::Value &&
             scalarType(arg.canonicalTypeName.substr(0, arg.canonicalTypeName.size() - 1)).empty()) {
    return arg.typeName + ", with elements of " + to_string(arg.size) + " bytes";
  }
  return text;
}

std::string comment(const EntryPoint& entry) {
  std::vector<std::string> lines;
  const auto add = [&](const std::string& name, const std::string& text) {
    if (!text.empty() && std::ranges::count(lines, name + ": " + text) == 0) lines.push_back(name + ": " + text);
  };
  for (const LinkedVariant& variant : entry.variants) {
    add("local size", entry.kernel.observesGroup ? localSize(variant.specialization) : "any");
  }
  for (size_t i = 0; i < entry.kernel.args.size(); ++i) {
    const ArgInfo& arg = entry.kernel.args[i];
    for (const LinkedVariant& variant : entry.variants) {
      add(parameterName(entry.kernel, arg), describeArgument(arg, variant.specialization.args[i]));
    }
  }
  if (entry.kernel.usesPrintf) add("printf", "prints nothing in a direct call");
  std::string text;
  for (std::string& line : lines) {
    std::ranges::replace(line, '/', '|');  // the name of an unnamed struct holds a path
    text += (text.empty() ? "/* " : "\n * ") + line;
  }
  return text + " */\n";
}

}  // namespace

Passing passingOf(const ArgInfo& arg) {
  switch (arg.kind) {
    case ArgKind::Image: return Passing::Image;
    case ArgKind::Sampler: return Passing::Sampler;
    case ArgKind::LocalBuffer: return Passing::LocalSize;
    case ArgKind::Value: return isPassedByValue(arg) ? Passing::Scalar : Passing::Address;
    default: return Passing::Buffer;
  }
}

std::string printHeader(const std::string& prefix, std::span<const EntryPoint> entries,
                        const ProgramVariables& variables) {
  const std::string guard = "CL2CM_LIBRARY_" + prefix;
  std::string text =
      "/* Generated by cl2cm compile. Each function runs its kernel over a range, and returns when that is done. */\n";
  text += "#ifndef " + guard + "\n#define " + guard + "\n\n#include <stddef.h>\n#include <stdint.h>\n\n";
  text.append(callTypesText()).append("\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
  if (variables.size != 0) text += printVariablesSetup(prefix + "_", variables) + "\n";
  for (const EntryPoint& entry : entries) text += comment(entry) + prototype(entry) + ";\n\n";
  return text + "#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
}

}  // namespace cl2cm::library
