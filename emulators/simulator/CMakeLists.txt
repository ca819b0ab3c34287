find_package(Threads REQUIRED)
cl2cm_library(cl2cm_simulator cl2cm_gpu_binary Threads::Threads ${CMAKE_DL_LIBS})
# These compute under a simulated thread's rounding mode, and fuse only where the instruction does.
set_source_files_properties(alu.cpp operands.cpp maths_unit.cpp PROPERTIES
                            COMPILE_OPTIONS "-frounding-math;-ffp-contract=off")
