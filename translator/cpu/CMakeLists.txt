cl2cm_library(cl2cm_cpu cl2cm_ir cl2cm_support)
target_link_libraries(cl2cm_cpu PRIVATE
  ${LLVM_LIBRARY_DIR}/liblldELF.a ${LLVM_LIBRARY_DIR}/liblldCommon.a cl2cm_llvm z zstd)
