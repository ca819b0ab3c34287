find_package(fmt REQUIRED)
find_path(SPIRV_INCLUDE_DIR spirv/unified1/spirv.hpp REQUIRED)

cl2cm_library(cl2cm_cm_toolchain cl2cm_gpu_binary)
target_link_libraries(cl2cm_cm_toolchain PRIVATE cl2cm_llvm fmt::fmt)
