find_path(CMRT_INCLUDE_DIR cm_rt.h PATH_SUFFIXES igfxcmrt REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)

# The one back end, compiled against a cm_rt.h.
function(cl2cm_cm_objects name header_directory)
  add_library(${name} OBJECT ${sources})
  target_include_directories(${name} SYSTEM PUBLIC ${header_directory})
  target_link_libraries(${name} PUBLIC cl2cm_cm_toolchain ${CMAKE_DL_LIBS})
endfunction()

function(cl2cm_cm_module backend flavor objects)
  string(MAKE_C_IDENTIFIER cl2cm_backend_${backend} target)
  add_library(${target} MODULE flavors/${flavor}.cpp)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME cl2cm-${backend})
  target_link_libraries(${target} PRIVATE ${objects})
  target_link_options(${target} PRIVATE -Wl,--exclude-libs,ALL)
endfunction()

cl2cm_cm_objects(cl2cm_cm_backend ${CMRT_INCLUDE_DIR})
cl2cm_cm_module(cm gpu cl2cm_cm_backend)
cl2cm_cm_module(cm-emu software cl2cm_cm_backend)
add_dependencies(cl2cm_backend_cm_emu cl2cm_cmrt)

set(CL2CM_INTEL_EMU_PREFIX "" CACHE PATH "Where Intel's CM emulator is installed; builds the intel-emu back end")
if(CL2CM_INTEL_EMU_PREFIX)
  if(NOT EXISTS ${CL2CM_INTEL_EMU_PREFIX}/include/igfxcmrt_emu/cm_rt.h)
    message(FATAL_ERROR "${CL2CM_INTEL_EMU_PREFIX} has no include/igfxcmrt_emu/cm_rt.h")
  endif()
  # Its classes have other virtual methods than the driver's.
  cl2cm_cm_objects(cl2cm_intel_emu_backend ${CL2CM_INTEL_EMU_PREFIX}/include/igfxcmrt_emu)
  target_compile_definitions(cl2cm_intel_emu_backend PUBLIC CMRT_EMU CL2CM_INTEL_EMU_PREFIX="${CL2CM_INTEL_EMU_PREFIX}")
  cl2cm_cm_module(intel-emu intel_emulator cl2cm_intel_emu_backend)
endif()
