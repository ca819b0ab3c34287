cl2cm_test(kernels_test cl2cm_test_support)
cl2cm_test_on_backend(kernels_test cm-emu)
# In the largest tile, these kernels' channels would not fit the registers side by side.
add_test(NAME kernels_test_largest_tile COMMAND kernels_test --gtest_brief=1 --gtest_filter=*/soften:*/blur_radius)
set_tests_properties(kernels_test_largest_tile PROPERTIES ENVIRONMENT "CL2CM_BACKEND=cm-emu;CL2CM_GANG=16x16")
cl2cm_test_through_spirv(kernels_test_spirv -O2 kernels_test --gtest_brief=1 --gtest_filter=-*/blur_radius)
