cmake_minimum_required(VERSION 3.25)
project(cl2cm VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build tree has the layout of an installation, so the parts find each other by relative paths.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/cl2cm)

include(CTest)
include(cmake/targets.cmake)

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300)
include_directories(${PROJECT_SOURCE_DIR})

cl2cm_add_folders(common translator emulators runtime_shim tools bench packaging)
if(BUILD_TESTING)
  cl2cm_add_folders(tests)
endif()
include(cmake/precompiled_headers.cmake)

file(GLOB_RECURSE layered_sources CONFIGURE_DEPENDS common/*.h common/*.cpp translator/*.h translator/*.cpp
     runtime_shim/*.h runtime_shim/*.cpp emulators/*.h emulators/*.cpp tools/*.h tools/*.cpp)
add_custom_command(OUTPUT includes.checked COMMENT "Checking the direction of includes"
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake
  COMMAND ${CMAKE_COMMAND} -E touch includes.checked
  DEPENDS cmake/check_includes.cmake ${layered_sources})
add_custom_target(check_includes ALL DEPENDS includes.checked)
add_dependencies(cl2cm check_includes)
