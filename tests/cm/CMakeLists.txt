cl2cm_test(cm_test cl2cm_test_support)
cl2cm_test_on_backend(cm_test cm-emu --gtest_filter=Lowering.AgreesWithPocl*:Window.AgreesWithPocl*:Stencil.AgreesWithPocl*:Group.AgreesWithPocl*:Division.*)
cl2cm_test_on_backend(cm_test sim --gtest_filter=Division.*)
# Gen9 has doubles, and instructions for exact quotients and roots.
add_test(NAME cm_test_sim_skl COMMAND cm_test --gtest_brief=1 --gtest_filter=Division.*)
set_tests_properties(cm_test_sim_skl PROPERTIES ENVIRONMENT "CL2CM_BACKEND=sim;CL2CM_GPU=skl")
