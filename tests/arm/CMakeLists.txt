cl2cm_test(arm_test cl2cm_generator cl2cm_contract)
add_dependencies(arm_test cl2cm-compiler)
# The test compiles the guest for AArch64. This gives clang-tidy a command for it.
add_library(arm_guest OBJECT EXCLUDE_FROM_ALL guest/main.cpp)
