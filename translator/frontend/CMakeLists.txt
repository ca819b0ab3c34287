find_path(CL2CM_CLANG_HEADERS opencl-c-base.h PATHS ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include
          NO_DEFAULT_PATH REQUIRED)

# Embedded, so that compiling needs Clang's library but not its headers.
file(READ ${CL2CM_CLANG_HEADERS}/opencl-c-base.h base_header)
file(CONFIGURE OUTPUT opencl_c_base.inc CONTENT "R\"header(@base_header@)header\"" @ONLY)
file(READ intel_sub_groups.cl intel_header)
file(CONFIGURE OUTPUT intel_sub_groups.inc CONTENT "R\"header(@intel_header@)header\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS intel_sub_groups.cl)

cl2cm_library(cl2cm_frontend cl2cm_ir cl2cm_contract)
file(GLOB ast_sources CONFIGURE_DEPENDS ast/*.cpp)
target_sources(cl2cm_frontend PRIVATE ${ast_sources})
target_include_directories(cl2cm_frontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cl2cm_frontend PRIVATE cl2cm_llvm)

# A library of its own, so that the built-in library does not depend on it.
add_subdirectory(spirv)
