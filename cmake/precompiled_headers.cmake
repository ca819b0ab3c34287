# The sanitizers' builds are not optimised, so they spend most of their time parsing headers. The ordinary build goes
# without, and so finds missing includes.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()

function(cl2cm_precompile)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "" "HEADERS;FOR")
  set(headers algorithm functional map memory optional set span string unordered_map unordered_set vector ${given_HEADERS})
  list(TRANSFORM headers REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
  foreach(target IN LISTS given_FOR)
    if(TARGET ${target})
      target_precompile_headers(${target} PRIVATE ${headers})
    endif()
  endforeach()
endfunction()

cl2cm_precompile(HEADERS translator/ir/builder.h FOR cl2cm_analysis cl2cm_passes cl2cm_cm cl2cm_spirv)
cl2cm_precompile(HEADERS clang/AST/ASTContext.h clang/AST/Attr.h clang/AST/Expr.h FOR cl2cm_frontend)
cl2cm_precompile(HEADERS llvm/IR/IRBuilder.h llvm/IR/Module.h llvm/IR/PatternMatch.h FOR cl2cm_cpu cl2cm_cm_toolchain)
cl2cm_precompile(HEADERS condition_variable mutex thread FOR cl2cm_runtime cl2cm_icd cl2cm_simulator cl2cm_diff)
cl2cm_precompile(HEADERS gmock/gmock.h FOR api_test cm_test)
