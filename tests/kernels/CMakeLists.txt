cl2cm_test(kernels_test cl2cm_test_support)
cl2cm_test_on_backend(kernels_test cm-emu)
