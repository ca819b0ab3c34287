#include "translator/cpu_library/entry_points.h"

#include <algorithm>

namespace cl2cm::library {
namespace {

using std::to_string;

constexpr const char* kManifestSymbol = "cl2cm_manifest";

std::string constant(const std::string& name, const char* linkage, std::string_view bytes) {
  std::string text = "@" + name + " = " + linkage + " constant [" + to_string(bytes.size()) + " x i8] c\"";
  for (const unsigned char byte : bytes) text += {'\\', "0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  return text + "\", align 8\n";
}

template <typename Row>
void append(std::string& bytes, const Row& row) {
  bytes.append(reinterpret_cast<const char*>(&row), sizeof row);
}

bool allowsOverlap(const EntryPoint& entry, const Specialization& assumed) {
  std::optional<uint32_t> aliasClass;
  for (size_t i = 0; i < entry.kernel.args.size(); ++i) {
    const Passing passing = passingOf(entry.kernel.args[i]);
    if (passing != Passing::Buffer && passing != Passing::Image) continue;
    if (aliasClass && aliasClass != assumed.args[i].aliasClass) return false;
    aliasClass = assumed.args[i].aliasClass;
  }
  return true;
}

std::string tables(const EntryPoint& entry, const std::string& stem) {
  std::string text;
  std::string codes;
  std::string variants;
  std::string args;
  for (const LinkedVariant& variant : entry.variants) {
    const Specialization& assumed = variant.specialization;
    text += "@" + variant.symbol + " = external hidden constant i8\n";
    codes += (codes.empty() ? "ptr @" : ", ptr @") + variant.symbol;
    const uint32_t level = variant.isa == cpu::Isa::Neon ? 1 : static_cast<uint32_t>(variant.isa) + 1;
    VariantRow row{level, {}, assumed.hasGlobalOffset, assumed.large, allowsOverlap(entry, assumed)};
    if (entry.kernel.observesGroup) std::ranges::copy(assumed.localSize, row.localSize);
    append(variants, row);
    for (size_t i = 0; i < entry.kernel.args.size(); ++i) {
      const ArgSpecialization& arg = assumed.args[i];
      append(args, ArgRow{passingOf(entry.kernel.args[i]), arg.channelOrder, arg.channelType, arg.sampler,
                          arg.localBytes, arg.aliasClass, arg.value.has_value(), arg.value.value_or(0)});
    }
  }
  text += "@" + stem + ".codes = private constant [" + to_string(entry.variants.size()) + " x ptr] [" + codes + "]\n";
  return text + constant(stem + ".variants", "private", variants) + constant(stem + ".args", "private", args);
}

std::string parameterType(const ArgInfo& arg) {
  switch (passingOf(arg)) {
    case Passing::Sampler: return "i32";
    case Passing::LocalSize: return "i64";
    case Passing::Scalar:
      if (arg.canonicalTypeName == "float" || arg.canonicalTypeName == "double") return arg.canonicalTypeName;
      return "i" + to_string(arg.size * 8);
    default: return "ptr";
  }
}

std::string definition(const EntryPoint& entry, const std::string& stem) {
  const std::string count = to_string(entry.kernel.args.size());
  std::string parameters = "ptr %range";
  std::string body = "  %slots = alloca [" + count + " x i64]\n";
  for (size_t i = 0; i < entry.kernel.args.size(); ++i) {
    const ArgInfo& arg = entry.kernel.args[i];
    const std::string name = "%a" + to_string(i);
    std::string value = parameterType(arg) + " " + name;
    parameters += ", " + value;
    if (value.starts_with('i') && !value.starts_with("i64")) {
      const bool isSigned = arg.kind == ArgKind::Value && !arg.canonicalTypeName.starts_with('u');
      body += "  " + name + ".wide = " + (isSigned ? "sext " : "zext ") + value + " to i64\n";
      value = "i64 " + name + ".wide";
    }
    body += "  " + name + ".slot = getelementptr i64, ptr %slots, i64 " + to_string(i) + "\n";
    body += "  store " + value + ", ptr " + name + ".slot\n";
  }
  body += "  %result = call i32 @" + std::string(kCallSymbol) + "(ptr %range, ptr %slots, i32 " + count + ", ptr @" +
          stem + ".codes, ptr @" + stem + ".variants, ptr @" + stem + ".args, i32 " + to_string(entry.variants.size()) +
          ")\n";
  return "define i32 @\"" + entry.function + "\"(" + parameters + ") {\n" + body + "  ret i32 %result\n}\n";
}

}  // namespace

std::string printDefinitions(std::span<const EntryPoint> entries, std::string_view manifest) {
  std::string text = "declare hidden i32 @" + std::string(kCallSymbol) + "(ptr, ptr, i32, ptr, ptr, ptr, i32)\n";
  for (size_t i = 0; i < entries.size(); ++i) {
    const std::string stem = "kernel" + to_string(i);
    text += tables(entries[i], stem) + definition(entries[i], stem);
  }
  return text + constant(kManifestSymbol, "", manifest);
}

}  // namespace cl2cm::library
