find_package(CLI11 2.1 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cl2cm ${sources})
target_link_libraries(cl2cm PRIVATE cl2cm_check cl2cm_diff cl2cm_kernel_library cl2cm_tally cl2cm_trace CLI11::CLI11
                      nlohmann_json::nlohmann_json fmt::fmt)
add_dependencies(cl2cm cl2cm-checkup cl2cm-worker cl2cm_observers)
# Optimising the argument parser only costs build time.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
