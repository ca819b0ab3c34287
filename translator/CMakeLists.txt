include(${PROJECT_SOURCE_DIR}/cmake/llvm.cmake)

cl2cm_add_folders(ir devices analysis frontend builtins passes survey cpu cm gpu cpu_library driver)
