cl2cm_test(cm_backend_test cl2cm_test_support)

add_library(broken_driver MODULE broken_driver/broken_driver.cpp)
set_target_properties(broken_driver PROPERTIES
  OUTPUT_NAME igfxcmrt SUFFIX .so.7 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/broken_driver)
add_dependencies(cm_backend_test broken_driver)
