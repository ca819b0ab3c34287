file(GLOB headers CONFIGURE_DEPENDS include/cm/*.h)
foreach(header IN LISTS headers)
  cmake_path(GET header FILENAME name)
  configure_file(${header} ${PROJECT_BINARY_DIR}/include/cl2cm/cm/${name} COPYONLY)
endforeach()

cl2cm_add_folders(compiler device)
