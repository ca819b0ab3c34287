# cmake/check_includes.cmake must refuse each of these trees. The arguments are pairs of a file and what it includes.
function(cl2cm_refused_tree name complaint)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/${name})
  while(ARGN)
    list(POP_FRONT ARGN file included)
    file(WRITE ${root}/${file} "#include \"${included}\"\n")
  endwhile()
  add_test(NAME includes_${name}
           COMMAND ${CMAKE_COMMAND} -DROOT=${root} -P ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  set_tests_properties(includes_${name} PROPERTIES PASS_REGULAR_EXPRESSION ${complaint})
endfunction()

cl2cm_refused_tree(across "a.cpp may include only runtime_shim/" runtime_shim/core/a.cpp tools/cli/b.h)
cl2cm_refused_tree(upwards "a.h may include only common/" common/system/a.h translator/ir/b.h)
cl2cm_refused_tree(relative "a.h may include only tools/" tools/cli/a.h ../../translator/ir/b.h)
cl2cm_refused_tree(circle "tools/c/ -> tools/a/" tools/a/a.h tools/b/b.h tools/b/b.h tools/c/c.h tools/c/c.h tools/a/a.h)
