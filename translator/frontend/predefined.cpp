#include "translator/frontend/predefined.h"

namespace cl2cm::frontend {
namespace {

constexpr std::string_view kClangBaseHeader =
#include "opencl_c_base.inc"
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
    "-Dcl_khr_icd=1",
    "-Dcl_khr_image2d_from_buffer=1",
    // Clang defines these only from OpenCL C 2.0 on, but most hosts name no version.
    "-Dcl_khr_subgroups=1",
    "-Dcl_khr_subgroup_shuffle=1",
    "-Dcl_khr_subgroup_shuffle_relative=1",
    "-include",
    kBaseHeaderPath,
};

}  // namespace

std::string baseHeader() {
  // Clang's own NAN is not a constant expression.
  return "#pragma clang system_header\n" + std::string(kClangBaseHeader) +
         "#undef NAN\n#define NAN (__builtin_nanf(\"0x3fffff\"))\n";
}

std::vector<std::string> languageArguments(const CompileRequest& request, const std::string& standard) {
  std::vector<std::string> arguments(std::begin(kFixedArguments), std::end(kFixedArguments));
  arguments.push_back("-cl-std=" + standard);
  if (!request.library) arguments.emplace_back("-fdeclare-opencl-builtins");

  std::string extensions =
      "-cl-ext=-all,+cl_khr_byte_addressable_store,+cl_khr_global_int32_base_atomics,"
      "+cl_khr_global_int32_extended_atomics,+cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_atomics,"
      "+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics,+cl_khr_subgroups,+__opencl_c_subgroups,"
      "+cl_khr_3d_image_writes,+__opencl_c_3d_image_writes,+__opencl_c_images,+__opencl_c_read_write_images";
  if (request.doubles) extensions += ",+cl_khr_fp64,+__opencl_c_fp64";
  arguments.push_back(extensions);
  return arguments;
}

}  // namespace cl2cm::frontend
