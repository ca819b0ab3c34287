find_package(LLVM 22.1 QUIET CONFIG HINTS /usr/lib/llvm-22)
if(NOT LLVM_FOUND OR NOT EXISTS ${LLVM_LIBRARY_DIR}/libclangAST.a OR NOT EXISTS ${LLVM_LIBRARY_DIR}/liblldELF.a)
  message(FATAL_ERROR "cl2cm needs a release 22.1.x of LLVM, Clang and LLD, with their headers and static libraries. On "
    "Debian, install llvm-22-dev, libclang-22-dev and liblld-22-dev; elsewhere pass -DLLVM_DIR=PREFIX/lib/cmake/llvm.")
endif()

# Clang, LLD and LLVM are linked statically, which halves the compiler's start-up time and saves a third of its memory.
# The linker takes only what is used, but LLD refers to every back end and to Polly. Empty functions stand in for those.
set(stand_ins "void _Z18getPollyPluginInfov(void) {}\n")
foreach(back_end IN LISTS LLVM_TARGETS_TO_BUILD)
  set(parts AsmParser)
  if(NOT back_end MATCHES "^(X86|AArch64)$")
    list(APPEND parts TargetInfo Target TargetMC AsmPrinter)
  endif()
  foreach(part IN LISTS parts)
    string(APPEND stand_ins "void LLVMInitialize${back_end}${part}(void) {}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT llvm_stand_ins.c CONTENT "${stand_ins}")
file(GLOB llvm_archives ${LLVM_LIBRARY_DIR}/liblld*.a ${LLVM_LIBRARY_DIR}/libclang*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
list(FILTER llvm_archives EXCLUDE REGEX "/libclang(Tidy|d|Doc)[^/]*$")

add_library(cl2cm_llvm STATIC ${CMAKE_CURRENT_BINARY_DIR}/llvm_stand_ins.c)
target_include_directories(cl2cm_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
list(JOIN llvm_archives "," llvm_archives)
target_link_libraries(cl2cm_llvm INTERFACE "$<LINK_GROUP:RESCAN,${llvm_archives}>" z zstd)
target_link_options(cl2cm_llvm INTERFACE LINKER:--gc-sections)
