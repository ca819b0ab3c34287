#include "common/contract/language_features.h"

#include <cstdlib>
#include <string_view>

namespace cl2cm {

std::vector<const char*> languageExtensions(bool doubles) {
  std::vector names{"cl_khr_icd",
                    "cl_khr_byte_addressable_store",
                    "cl_khr_global_int32_base_atomics",
                    "cl_khr_global_int32_extended_atomics",
                    "cl_khr_local_int32_base_atomics",
                    "cl_khr_local_int32_extended_atomics",
                    "cl_khr_int64_base_atomics",
                    "cl_khr_int64_extended_atomics",
                    "cl_khr_3d_image_writes",
                    "cl_khr_image2d_from_buffer",
                    "cl_khr_expect_assume",
                    "cl_khr_il_program",
                    "cl_khr_spirv_linkonce_odr",
                    "cl_khr_spirv_no_integer_wrap_decoration",
                    "cl_khr_fp16",
                    "cl_khr_extended_bit_ops",
                    "cl_khr_integer_dot_product",
                    "cl_ext_float_atomics",
                    "cl_khr_subgroups",
                    "cl_khr_subgroup_ballot",
                    "cl_khr_subgroup_clustered_reduce",
                    "cl_khr_subgroup_extended_types",
                    "cl_khr_subgroup_non_uniform_arithmetic",
                    "cl_khr_subgroup_non_uniform_vote",
                    "cl_khr_subgroup_rotate",
                    "cl_khr_subgroup_shuffle",
                    "cl_khr_subgroup_shuffle_relative",
                    "cl_intel_required_subgroup_size",
                    "cl_intel_subgroups",
                    "cl_intel_subgroups_char",
                    "cl_intel_subgroups_long",
                    "cl_intel_subgroups_short"};
  if (doubles) names.push_back("cl_khr_fp64");
  return names;
}

std::vector<const char*> languageFeatures(bool doubles) {
  std::vector names{"__opencl_c_int64",
                    "__opencl_c_images",
                    "__opencl_c_3d_image_writes",
                    "__opencl_c_read_write_images",
                    "__opencl_c_subgroups",
                    "__opencl_c_generic_address_space",
                    "__opencl_c_program_scope_global_variables",
                    "__opencl_c_work_group_collective_functions",
                    "__opencl_c_atomic_order_acq_rel",
                    "__opencl_c_atomic_order_seq_cst",
                    "__opencl_c_atomic_scope_device",
                    "__opencl_c_atomic_scope_all_devices",
                    "__opencl_c_integer_dot_product_input_4x8bit",
                    "__opencl_c_integer_dot_product_input_4x8bit_packed",
                    "__opencl_c_ext_fp32_global_atomic_add",
                    "__opencl_c_ext_fp32_local_atomic_add",
                    "__opencl_c_ext_fp32_global_atomic_min_max",
                    "__opencl_c_ext_fp32_local_atomic_min_max"};
  if (doubles) {
    names.insert(names.end(),
                 {"__opencl_c_fp64", "__opencl_c_ext_fp64_global_atomic_add", "__opencl_c_ext_fp64_local_atomic_add",
                  "__opencl_c_ext_fp64_global_atomic_min_max", "__opencl_c_ext_fp64_local_atomic_min_max"});
  }
  return names;
}

uint32_t requiredSubGroupSize(const KernelSignature& kernel) {
  constexpr std::string_view kAttribute = "intel_reqd_sub_group_size(";
  const size_t at = kernel.attributes.find(kAttribute);
  return at == std::string::npos ? 0 : std::strtoul(&kernel.attributes[at + kAttribute.size()], nullptr, 10);
}

uint32_t subGroupSizeOf(const KernelSignature& kernel) {
  if (const uint32_t required = requiredSubGroupSize(kernel)) return required;
  // Kernels from before that attribute ask for rows of eight, and take each for a sub-group.
  const auto [x, y, z] = kernel.requiredLocalSize;
  return x == 8 && y * z <= 32 ? 8 : kSubGroupSize;
}

}  // namespace cl2cm
