#include "translator/frontend/predefined.h"

#include "common/contract/language_features.h"

namespace cl2cm::frontend {
namespace {

constexpr std::string_view kClangBaseHeader =
#include "opencl_c_base.inc"
    ;

constexpr std::string_view kIntelHeader =
#include "intel_sub_groups.inc"
    ;

constexpr const char* kFixedArguments[] = {
    "-triple=spir64-unknown-unknown",
    "-xcl",
    "-nostdsysteminc",
    "-nobuiltininc",
    "-ffp-contract=on",
    "-ferror-limit",
    "20",
    "-fno-spell-checking",
    // Older compilers only warn about these, so programs in use contain them.
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
    "-Wno-error=implicit-int",
    "-Wno-invalid-source-encoding",  // a literal keeps its bytes
    "-D__CL2CM__=1",
    "-D__OPENCL_VERSION__=300",
    "-D__IMAGE_SUPPORT__=1",
    "-D__opencl_c_integer_dot_product_input_4x8bit=1",
    "-D__opencl_c_integer_dot_product_input_4x8bit_packed=1",
    // Beside the generic forms, these keep an access in its address space from the start.
    "-D__opencl_c_named_address_space_builtins=1",
    "-include",
    kBaseHeaderPath,
};

}  // namespace

std::string baseHeader(bool withIntelFunctions) {
  // Clang's own NAN is not a constant expression.
  return "#pragma clang system_header\n" + std::string(kClangBaseHeader) +
         "#undef NAN\n#define NAN (__builtin_nanf(\"0x3fffff\"))\n" +
         std::string(withIntelFunctions ? kIntelHeader : "");
}

std::vector<std::string> languageArguments(const CompileRequest& request, const std::string& standard) {
  std::vector<std::string> arguments(std::begin(kFixedArguments), std::end(kFixedArguments));
  arguments.push_back("-cl-std=" + standard);
  if (!request.library) arguments.emplace_back("-fdeclare-opencl-builtins");

  std::string extensions = "-cl-ext=-all";
  for (const std::string name : languageFeatures(request.doubles)) extensions += ",+" + name;
  for (const std::string name : languageExtensions(request.doubles)) {
    extensions += ",+" + name;
    // Clang defines many only from OpenCL C 2.0 on, but most hosts name no version.
    arguments.push_back("-D" + name + "=1");
  }
  arguments.push_back(extensions);
  return arguments;
}

}  // namespace cl2cm::frontend
