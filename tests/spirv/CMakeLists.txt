find_package(SPIRV-Tools REQUIRED)

cl2cm_test(spirv_test cl2cm_test_support SPIRV-Tools-static)
target_compile_definitions(spirv_test PRIVATE CL2CM_C_COMPILER="${CMAKE_C_COMPILER}")
cl2cm_test_on_backend(spirv_test cm-emu --gtest_filter=Graph.*)
