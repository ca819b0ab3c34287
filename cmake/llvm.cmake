find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)

add_library(cl2cm_llvm INTERFACE)
target_include_directories(cl2cm_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(cl2cm_llvm INTERFACE LLVM)
