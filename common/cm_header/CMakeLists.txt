file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.h)
foreach(header IN LISTS headers)
  configure_file(${header} ${PROJECT_BINARY_DIR}/include/cl2cm/${header} COPYONLY)
endforeach()
