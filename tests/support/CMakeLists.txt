cl2cm_library(cl2cm_test_support OpenCL::OpenCL)
target_compile_options(cl2cm_test_support PRIVATE -O1)
set_source_files_properties(files.cpp PROPERTIES COMPILE_DEFINITIONS
  "CL2CM_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";CL2CM_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")
