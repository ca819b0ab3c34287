cl2cm_add_folders(modules)

file(GLOB runtime_sources CONFIGURE_DEPENDS core/*.cpp cpu_backend/*.cpp selection/*.cpp)
add_library(cl2cm_runtime STATIC ${runtime_sources})
target_link_libraries(cl2cm_runtime PUBLIC cl2cm_kernel_library cl2cm_variants)

add_executable(cl2cm-probe probe/main.cpp probe/self_test.cpp)
set_target_properties(cl2cm-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_link_libraries(cl2cm-probe PRIVATE cl2cm_runtime)

file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)
add_library(cl2cm_icd SHARED ${api_sources})
target_link_libraries(cl2cm_icd PRIVATE cl2cm_runtime)
add_dependencies(cl2cm_icd cl2cm-probe)
target_compile_definitions(cl2cm_icd PRIVATE
  CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS
  CL_USE_DEPRECATED_OPENCL_2_0_APIS CL_USE_DEPRECATED_OPENCL_2_2_APIS)
set(export_list ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
set_target_properties(cl2cm_icd PROPERTIES OUTPUT_NAME cl2cm CXX_VISIBILITY_PRESET default LINK_DEPENDS ${export_list})
# Our threads outlive a dlclose, and our own entry points must not resolve to the loader's.
target_link_options(cl2cm_icd PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic LINKER:--version-script=${export_list})
file(GENERATE OUTPUT ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/cl2cm.icd CONTENT "$<TARGET_FILE:cl2cm_icd>\n")
