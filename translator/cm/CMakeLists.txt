find_package(fmt REQUIRED)

cl2cm_library(cl2cm_cm cl2cm_passes cl2cm_contract)
file(GLOB lowering_sources CONFIGURE_DEPENDS lowering/*.cpp)
target_sources(cl2cm_cm PRIVATE ${lowering_sources})
target_link_libraries(cl2cm_cm PRIVATE fmt::fmt cl2cm_llvm)
