find_package(fmt REQUIRED)

cl2cm_library(cl2cm_cm cl2cm_ir cl2cm_contract)
target_link_libraries(cl2cm_cm PRIVATE cl2cm_analysis fmt::fmt cl2cm_llvm)
