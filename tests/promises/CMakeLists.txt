find_package(nlohmann_json 3.11 REQUIRED)
cl2cm_test(promises_test cl2cm_test_support nlohmann_json::nlohmann_json)
target_compile_definitions(promises_test PRIVATE
  CL2CM_C_COMPILER="${CMAKE_C_COMPILER}" CL2CM_CXX_COMPILER="${CMAKE_CXX_COMPILER}")
add_dependencies(promises_test tools_host)
