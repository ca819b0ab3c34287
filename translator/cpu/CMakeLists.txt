cl2cm_library(cl2cm_cpu cl2cm_passes cl2cm_system)
file(GLOB pass_sources CONFIGURE_DEPENDS cpu_passes/*.cpp)
target_sources(cl2cm_cpu PRIVATE ${pass_sources})
target_link_libraries(cl2cm_cpu PRIVATE cl2cm_llvm)
