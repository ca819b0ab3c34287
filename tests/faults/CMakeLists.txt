add_executable(fault_host host/fault_host.cpp)
target_link_libraries(fault_host PRIVATE cl2cm_test_support)
add_executable(unloading_host host/unloading_host.cpp)
target_link_libraries(unloading_host PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(fault_host unloading_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

cl2cm_test(faults_test cl2cm_test_support)
add_dependencies(faults_test fault_host unloading_host cl2cm_icd)
