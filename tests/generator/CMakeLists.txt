file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(check_generated ${sources})
set_target_properties(check_generated PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_compile_options(check_generated PRIVATE -O1)
target_link_libraries(check_generated PRIVATE cl2cm_test_support)

# The evaluator is the reference for the other runs, so POCL checks it in turn.
add_test(NAME generated_pocl COMMAND check_generated pocl 0 10)
add_test(NAME generated_cpu COMMAND check_generated cl2cm 0 150)
set_tests_properties(generated_cpu PROPERTIES ENVIRONMENT "CL2CM_BACKEND=cpu;CL2CM_VALIDATE=1")
add_test(NAME generated_cm-emu COMMAND check_generated cl2cm 0 10)
set_tests_properties(generated_cm-emu PROPERTIES ENVIRONMENT "CL2CM_BACKEND=cm-emu;CL2CM_VALIDATE=1")
# These read records in a tile, which as one block or one set of fields would not fit the registers.
foreach(seed 181 200447)
  add_test(NAME generated_cm-emu_${seed} COMMAND check_generated cl2cm ${seed} 1)
  set_tests_properties(generated_cm-emu_${seed} PROPERTIES ENVIRONMENT "CL2CM_BACKEND=cm-emu;CL2CM_VALIDATE=1")
endforeach()
