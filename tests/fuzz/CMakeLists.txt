option(CL2CM_FUZZERS "Link the libFuzzer programs; the fuzz preset has the flags that they need" OFF)

# Without the option the targets are only compiled, which keeps them up to date.
cl2cm_library(cl2cm_fuzz_targets)
target_compile_options(cl2cm_fuzz_targets PRIVATE -O0)
if(NOT CL2CM_FUZZERS)
  return()
endif()

add_custom_target(fuzzers)
# A parser that shares its library with much else is compiled alone, from SOURCE.
function(cl2cm_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "SOURCE;LINK")
  list(TRANSFORM fuzzer_SOURCE PREPEND ${PROJECT_SOURCE_DIR}/)
  add_executable(fuzz_${name} entry.cpp ${name}.cpp ${fuzzer_SOURCE})
  target_link_libraries(fuzz_${name} PRIVATE ${fuzzer_LINK})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

cl2cm_fuzzer(build_options LINK cl2cm_contract)
cl2cm_fuzzer(cache_entry SOURCE runtime_shim/core/disk_cache.cpp LINK cl2cm_test_support cl2cm_storage)
cl2cm_fuzzer(cm_contract LINK cl2cm_contract)
cl2cm_fuzzer(ir_text LINK cl2cm_ir)
cl2cm_fuzzer(program_binary LINK cl2cm_storage)
cl2cm_fuzzer(recording LINK cl2cm_kernel_library)
cl2cm_fuzzer(replay_case LINK cl2cm_diff)
cl2cm_fuzzer(spirv_module LINK cl2cm_spirv)
