find_package(GTest REQUIRED)
find_package(OpenCL REQUIRED)

# Runs a cl2cm_test program once more on another back end, with further arguments if any.
function(cl2cm_test_on_backend name backend)
  add_test(NAME ${name}_${backend} COMMAND ${name} --gtest_brief=1 ${ARGN})
  set_tests_properties(${name}_${backend} PROPERTIES TIMEOUT 900 ENVIRONMENT
    "CL2CM_SOURCE_DIR=${PROJECT_SOURCE_DIR};CL2CM_BUILD_DIR=${PROJECT_BINARY_DIR};CL2CM_BACKEND=${backend}")
endfunction()

# Runs a test's kernels as SPIR-V, which Clang makes at this level. The rest is the command. LLVM 22's back end takes
# unsigned arguments of convert_ functions for signed, so such kernels are left out.
function(cl2cm_test_through_spirv name level)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
    "CL2CM_BACKEND=cpu;CL2CM_VALIDATE=1;CL2CM_TEST_SPIRV=${CMAKE_C_COMPILER} --target=spirv64 ${level} -fwrapv -fno-strict-aliasing")
endfunction()

file(GLOB list_files CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS list_files)
  cmake_path(GET list_file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
