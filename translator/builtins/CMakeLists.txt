add_executable(cl2cm-embed-builtins embed/main.cpp)
set_target_properties(cl2cm-embed-builtins PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cl2cm-embed-builtins PRIVATE cl2cm_frontend)

file(GLOB opencl_sources CONFIGURE_DEPENDS opencl/*.cl)
file(GLOB_RECURSE opencl_headers CONFIGURE_DEPENDS opencl/*.h)
add_custom_command(OUTPUT symbol_table.cpp
  COMMAND cl2cm-embed-builtins symbol_table.cpp ${opencl_sources}
  DEPENDS cl2cm-embed-builtins ${opencl_sources} ${opencl_headers}
  VERBATIM)

cl2cm_library(cl2cm_builtins cl2cm_ir)
target_sources(cl2cm_builtins PRIVATE symbol_table.cpp)
