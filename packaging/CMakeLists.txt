include(CMakePackageConfigHelpers)

# The parts find each other by relative paths, so the layout below the prefix is fixed.
install(TARGETS cl2cm DESTINATION bin COMPONENT runtime)
foreach(target cl2cm_icd cl2cm_observers cl2cm-checkup cl2cm-probe cl2cm-worker cl2cm_backend_cm cl2cm_backend_cm_emu cl2cm_backend_intel_emu cl2cm_cmrt
               cl2cm_backend_level_zero cl2cm_backend_sim cl2cm_cmrt_sim cl2cm_ze_sim)
  if(TARGET ${target})
    install(TARGETS ${target} DESTINATION lib/cl2cm COMPONENT runtime)
  endif()
endforeach()
install(SCRIPT install_icd.cmake COMPONENT runtime)
configure_file(cl2cm.1.in cl2cm.1 @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cl2cm.1 DESTINATION share/man/man1 COMPONENT runtime)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME cl2cm COMPONENT runtime)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/cl2cm COMPONENT runtime)

install(TARGETS cl2cm-compiler DESTINATION lib/cl2cm COMPONENT compiler)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/common/cm_header/ DESTINATION include/cl2cm COMPONENT compiler
        FILES_MATCHING PATTERN *.h)
write_basic_package_version_file(cl2cmConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cl2cmConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/cl2cmConfigVersion.cmake
        DESTINATION lib/cmake/cl2cm COMPONENT compiler)

# Code that is linked in or compiled from headers brings its licence along.
function(cl2cm_install_notice component name package)
  set(notice /usr/share/doc/${package}/copyright)
  if(EXISTS ${notice})
    install(FILES ${notice} DESTINATION share/doc/cl2cm-${component} RENAME copyright.${name} COMPONENT ${component})
  else()
    message(WARNING "${notice} is missing; add the licence of ${name} before you distribute an installation")
  endif()
endfunction()
cl2cm_install_notice(runtime CLI11 libcli11-dev)
cl2cm_install_notice(runtime nlohmann-json nlohmann-json3-dev)
cl2cm_install_notice(compiler LLVM llvm-22-dev)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The cl2cm project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL on SIMD CPUs and on Intel C for Metal")
set(CPACK_OUTPUT_FILE_PREFIX ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
# With DESTDIR the install scripts see the final prefix, which the ICD file names.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_COMPONENTS_ALL runtime compiler)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_RECOMMENDS cl2cm-compiler)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS "pocl-opencl-icd, libigfxcmrt7, libva-dev, intel-media-va-driver, libze1, intel-opencl-icd")
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION
    "The OpenCL driver and the cl2cm command. Without cl2cm-compiler, kernels\ncome from ahead-of-time libraries.")

set(CPACK_DEBIAN_COMPILER_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_COMPILER_PACKAGE_DEPENDS "cl2cm-runtime (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_COMPILER_PACKAGE_SUGGESTS "clang-22, intel-opencl-icd")
set(CPACK_DEBIAN_COMPILER_DESCRIPTION
    "The compiler from OpenCL C to CM and to CPU code, the CM headers and a\nCMake package.")
include(CPack)
