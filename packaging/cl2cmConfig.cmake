# find_package(cl2cm) gives the program cl2cm::cl2cm, the header target cl2cm::cm, and two functions:
#
#   cl2cm_translate(<output.cpp> <source.cl> [OPTIONS <option>...] [DEPENDS <file>...])
#     A rule that translates the kernels to CM.
#   cl2cm_add_library(<name> <source.cl> [OPTIONS <option>...] [DEPENDS <file>...])
#     A target to link with: lib<name>.so for the CPU, and <name>.h.
get_filename_component(_cl2cm_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET cl2cm::cl2cm)
  add_executable(cl2cm::cl2cm IMPORTED GLOBAL)
  set_target_properties(cl2cm::cl2cm PROPERTIES IMPORTED_LOCATION "${_cl2cm_prefix}/bin/cl2cm")
  add_library(cl2cm::cm INTERFACE IMPORTED GLOBAL)
  set_target_properties(cl2cm::cm PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_cl2cm_prefix}/include/cl2cm")
endif()
unset(_cl2cm_prefix)

function(_cl2cm_rule command outputs source)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "OPTIONS;DEPENDS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cl2cm: unexpected arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  get_filename_component(source "${source}" ABSOLUTE)
  list(GET outputs 0 output)
  get_filename_component(directory "${output}" DIRECTORY)
  file(MAKE_DIRECTORY "${directory}")
  add_custom_command(OUTPUT ${outputs}
    COMMAND cl2cm::cl2cm ${command} "${source}" ${arg_OPTIONS} -o "${output}"
    DEPENDS "${source}" ${arg_DEPENDS} cl2cm::cl2cm
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    VERBATIM)
endfunction()

function(cl2cm_translate output source)
  get_filename_component(output "${output}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  _cl2cm_rule(translate "${output}" "${source}" ${ARGN})
endfunction()

function(cl2cm_add_library name source)
  set(directory "${CMAKE_CURRENT_BINARY_DIR}/${name}.cl2cm")
  set(outputs "${directory}/lib${name}.so" "${directory}/${name}.h")
  _cl2cm_rule("compile;--target;cpu;--header;${directory}/${name}.h" "${outputs}" "${source}" ${ARGN})
  add_custom_target(${name}_kernels ALL DEPENDS ${outputs})
  add_library(${name} SHARED IMPORTED GLOBAL)
  set_target_properties(${name} PROPERTIES
    IMPORTED_LOCATION "${directory}/lib${name}.so"
    IMPORTED_SONAME "lib${name}.so"
    INTERFACE_INCLUDE_DIRECTORIES "${directory}")
  add_dependencies(${name} ${name}_kernels)
endfunction()
