cl2cm_test(hosts_test cl2cm_test_support)
set_source_files_properties(piglit_test.cpp PROPERTIES COMPILE_DEFINITIONS
  "CL2CM_LIBRARY_ARCHITECTURE=\"${CMAKE_LIBRARY_ARCHITECTURE}\"")
cl2cm_test_on_backend(hosts_test cm-emu --gtest_filter=Clinfo.*:Quick/Ffmpeg.*)
cl2cm_test_on_backend(hosts_test sim --gtest_filter=Quick/Ffmpeg.*/unsharp_odd:Quick/Ffmpeg.*/transpose_odd)
