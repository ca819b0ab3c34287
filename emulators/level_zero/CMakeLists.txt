find_path(LEVEL_ZERO_INCLUDE_DIR level_zero/ze_api.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cl2cm_ze_sim MODULE ${sources})
set_target_properties(cl2cm_ze_sim PROPERTIES OUTPUT_NAME cl2cm-ze-sim)
target_include_directories(cl2cm_ze_sim SYSTEM PRIVATE ${LEVEL_ZERO_INCLUDE_DIR})
target_link_libraries(cl2cm_ze_sim PRIVATE cl2cm_emulator_options cl2cm_exported_simulator)
target_link_options(cl2cm_ze_sim PRIVATE -Wl,--exclude-libs,ALL -Wl,-Bsymbolic)
