add_executable(fault_host host/fault_host.cpp host/steps.cpp host/compiler_scenarios.cpp host/memory_scenarios.cpp
               host/process_scenarios.cpp)
target_compile_options(fault_host PRIVATE -O0)
target_link_libraries(fault_host PRIVATE cl2cm_test_support)
set_target_properties(fault_host PROPERTIES ENABLE_EXPORTS ON)
add_library(fault_plugin MODULE host/plugin.cpp)
set_target_properties(fault_plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_executable(unloading_host host/unloading_host.cpp)
target_link_libraries(unloading_host PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(fault_host unloading_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

cl2cm_test(faults_test cl2cm_test_support)
add_dependencies(faults_test fault_host fault_plugin unloading_host cl2cm_icd)
