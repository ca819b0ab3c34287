cl2cm_test(cpu_test cl2cm_cpu cl2cm_test_support ${CMAKE_DL_LIBS})
add_dependencies(cpu_test cl2cm-compiler)

# The kernels of testdata once more, without gathers, masked accesses or fused multiply-add.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_test(NAME kernels_test_sse4 COMMAND kernels_test --gtest_brief=1)
  set_tests_properties(kernels_test_sse4 PROPERTIES TIMEOUT 900 ENVIRONMENT CL2CM_CPU_LEVEL=sse4)
endif()
