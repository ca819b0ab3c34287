find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

add_library(bench_native MODULE EXCLUDE_FROM_ALL native/measure.cpp native/hand_vectorised.cpp native/serial_denoiser.c)
set_source_files_properties(native/hand_vectorised.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-Wno-psabi")
target_link_libraries(bench_native PRIVATE Threads::Threads)

add_library(bench_layer MODULE EXCLUDE_FROM_ALL native/layer.cpp)

add_executable(bench_latency EXCLUDE_FROM_ALL native/latency.cpp)
target_link_libraries(bench_latency PRIVATE OpenCL::OpenCL)

set_target_properties(bench_native bench_layer bench_latency PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
if(BUILD_TESTING)
  add_executable(gpu_cost native/gpu_cost.cpp)
  target_link_libraries(gpu_cost PRIVATE cl2cm_test_support)
  set_target_properties(gpu_cost PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
endif()

add_custom_target(bench DEPENDS bench_native bench_layer bench_latency)
