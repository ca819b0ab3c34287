find_path(CMRT_INCLUDE_DIR cm_rt.h PATH_SUFFIXES igfxcmrt REQUIRED)
find_package(Threads REQUIRED)

add_library(cl2cm_cm_device OBJECT device.cpp)
target_include_directories(cl2cm_cm_device SYSTEM PUBLIC ${CMRT_INCLUDE_DIR})
target_link_libraries(cl2cm_cm_device PUBLIC cl2cm_emulator_options Threads::Threads)

# A stand-in for libigfxcmrt, with its ABI, followed by the sources that run its programs.
function(cl2cm_software_device name)
  string(MAKE_C_IDENTIFIER ${name} target)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
  target_include_directories(${target} SYSTEM PUBLIC ${CMRT_INCLUDE_DIR})
  target_link_libraries(${target} PRIVATE cl2cm_cm_device)
  target_link_options(${target} PRIVATE -Wl,--exclude-libs,ALL -Wl,-Bsymbolic)
endfunction()

cl2cm_software_device(cl2cm-cmrt host_program.cpp dispatch.cpp memory_services.cpp register_services.cpp)
target_link_libraries(cl2cm_cmrt PRIVATE cl2cm_simulator)
cl2cm_software_device(cl2cm-cmrt-sim simulated_program.cpp)
target_link_libraries(cl2cm_cmrt_sim PRIVATE cl2cm_exported_simulator)
