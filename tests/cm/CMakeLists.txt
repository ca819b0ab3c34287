cl2cm_test(cm_test cl2cm_test_support)
cl2cm_test_on_backend(cm_test cm-emu --gtest_filter=Lowering.AgreesWithPocl*:Window.AgreesWithPocl*:Stencil.AgreesWithPocl*:Group.AgreesWithPocl*:Division.*)
cl2cm_test_on_backend(cm_test sim --gtest_filter=Division.*)
