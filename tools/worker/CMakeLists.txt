find_package(OpenCL REQUIRED)

add_executable(cl2cm-worker main.cpp case_runner.cpp shared_blocks.cpp source_tree.cpp)
target_link_libraries(cl2cm-worker PRIVATE cl2cm_case OpenCL::OpenCL)
# These calls work on every implementation, and their successors do not.
target_compile_definitions(cl2cm-worker PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
set_target_properties(cl2cm-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
