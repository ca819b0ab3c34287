add_test(NAME install_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_BINARY_DIR} ${CMAKE_C_COMPILER})
set_tests_properties(install_test PROPERTIES TIMEOUT 900)
