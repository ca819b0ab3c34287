add_executable(tools_host host/host.cpp)
set_target_properties(tools_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_compile_options(tools_host PRIVATE -O0)
target_link_libraries(tools_host PRIVATE OpenCL::OpenCL cl2cm_system)

find_package(nlohmann_json 3.11 REQUIRED)
cl2cm_test(tools_test cl2cm_test_support cl2cm_diff cl2cm_kernel_library cl2cm_trace nlohmann_json::nlohmann_json)
target_compile_definitions(tools_test PRIVATE CL2CM_C_COMPILER="${CMAKE_C_COMPILER}")
add_dependencies(tools_test tools_host)
