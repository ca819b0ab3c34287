find_package(OpenCL REQUIRED)

add_executable(cl2cm-checkup main.cpp)
target_link_libraries(cl2cm-checkup PRIVATE cl2cm_contract OpenCL::OpenCL)
# These calls work on every implementation, and their successors do not.
target_compile_definitions(cl2cm-checkup PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
set_target_properties(cl2cm-checkup PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
