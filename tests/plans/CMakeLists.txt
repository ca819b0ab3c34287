cl2cm_test(plans_test cl2cm_test_support)
add_dependencies(plans_test cl2cm-compiler)

# A process runs under one kind of plan.
foreach(kind masks scalar loops vectors turns compacted in-step)
  add_test(NAME plans_test_${kind} COMMAND plans_test --gtest_brief=1 --gtest_filter=*SameBits*)
  set_tests_properties(plans_test_${kind} PROPERTIES ENVIRONMENT "CL2CM_BACKEND=cpu;CL2CM_VALIDATE=1;CL2CM_PLAN=${kind}")
endforeach()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_test(NAME plans_test_compacted_sse4 COMMAND plans_test --gtest_brief=1 --gtest_filter=*SameBits/compacted*)
  set_tests_properties(plans_test_compacted_sse4 PROPERTIES ENVIRONMENT
    "CL2CM_BACKEND=cpu;CL2CM_CPU_LEVEL=sse4;CL2CM_PLAN=compacted")
  file(READ /proc/cpuinfo processor)
  if(processor MATCHES " avx512bw ")
    add_test(NAME plans_test_compacted_avx2 COMMAND plans_test --gtest_brief=1 --gtest_filter=*SameBits/compacted*)
    set_tests_properties(plans_test_compacted_avx2 PROPERTIES ENVIRONMENT
      "CL2CM_BACKEND=cpu;CL2CM_CPU_LEVEL=avx2;CL2CM_PLAN=compacted")
  endif()
endif()
