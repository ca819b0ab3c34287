cl2cm_test(builtins_test cl2cm_test_support)
cl2cm_test_on_backend(builtins_test sim --gtest_filter=Integers.*)
# Only a GPU with 64-bit integers of its own saturates them.
add_test(NAME builtins_test_sim_skl COMMAND builtins_test --gtest_brief=1 --gtest_filter=Integers.Wide*)
set_tests_properties(builtins_test_sim_skl PROPERTIES TIMEOUT 900 ENVIRONMENT "CL2CM_BACKEND=sim;CL2CM_GPU=skl")
