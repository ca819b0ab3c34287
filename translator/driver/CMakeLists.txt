find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cl2cm-compiler ${sources})
set_target_properties(cl2cm-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_link_libraries(cl2cm-compiler PRIVATE
  cl2cm_spirv cl2cm_passes cl2cm_survey cl2cm_cpu cl2cm_cm cl2cm_cm_toolchain cl2cm_contract cl2cm_entry_points
  cl2cm_kernel_library CLI11::CLI11 fmt::fmt Threads::Threads)
# Optimising the argument parser only costs build time.
set_source_files_properties(compile_command.cpp inspect_command.cpp launch_options.cpp translate_command.cpp
                            PROPERTIES COMPILE_OPTIONS -O0)
# The passes and LLVM allocate so much that they take half as long again with the C library's allocator.
# Sanitizers bring their own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  find_library(JEMALLOC_LIBRARY jemalloc REQUIRED)
  target_link_libraries(cl2cm-compiler PRIVATE ${JEMALLOC_LIBRARY})
endif()
# Relocating LLVM would cost every start a millisecond and 4 MB.
target_link_options(cl2cm-compiler PRIVATE -no-pie)
