cl2cm_test(language_test cl2cm_test_support)
target_compile_definitions(language_test PRIVATE CL2CM_C_COMPILER="${CMAKE_C_COMPILER}")
cl2cm_test_on_backend(language_test cm-emu)
cl2cm_test_on_backend(language_test sim --gtest_filter=*.Has*:*.Have*)
