cl2cm_test(cpu_test cl2cm_cpu cl2cm_support ${CMAKE_DL_LIBS})
