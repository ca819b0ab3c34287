cl2cm_test(api_test cl2cm_test_support)
target_compile_definitions(api_test PRIVATE CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS)
add_dependencies(api_test cl2cm_icd)

# On a discrete GPU, every transfer and mapping meets a copy on the device.
add_test(NAME api_test_discrete_gpu COMMAND api_test --gtest_brief=1
         --gtest_filter=-*LosesNothing:*Overlap*:*LongOutOfOrder*:*ManyThreads*:*ReusedMemory*)
set_tests_properties(api_test_discrete_gpu PROPERTIES TIMEOUT 900 ENVIRONMENT
  "CL2CM_SOURCE_DIR=${PROJECT_SOURCE_DIR};CL2CM_BUILD_DIR=${PROJECT_BINARY_DIR};CL2CM_BACKEND=sim;CL2CM_GPU=dg2")

# Gen12LP has no addresses, so the CPU takes the launches that need them.
add_test(NAME api_test_auto_on_gpu COMMAND api_test --gtest_brief=1 --gtest_filter=SharedMemory*:CommandBuffers*)
set_tests_properties(api_test_auto_on_gpu PROPERTIES TIMEOUT 900 ENVIRONMENT
  "CL2CM_SOURCE_DIR=${PROJECT_SOURCE_DIR};CL2CM_BUILD_DIR=${PROJECT_BINARY_DIR};CL2CM_BACKEND=auto;CL2CM_GPU=tgllp;ZE_ENABLE_ALT_DRIVERS=$<TARGET_FILE:cl2cm_ze_sim>")
