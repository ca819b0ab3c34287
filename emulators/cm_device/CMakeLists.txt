find_path(CMRT_INCLUDE_DIR cm_rt.h PATH_SUFFIXES igfxcmrt REQUIRED)
find_package(Threads REQUIRED)

# A stand-in for libigfxcmrt, with its ABI.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cl2cm_cmrt SHARED ${sources})
set_target_properties(cl2cm_cmrt PROPERTIES OUTPUT_NAME cl2cm-cmrt)
target_include_directories(cl2cm_cmrt SYSTEM PUBLIC ${CMRT_INCLUDE_DIR})
target_link_libraries(cl2cm_cmrt PRIVATE cl2cm_contract Threads::Threads)
target_link_options(cl2cm_cmrt PRIVATE -Wl,--exclude-libs,ALL -Wl,-Bsymbolic)
