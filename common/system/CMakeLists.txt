find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_package(fmt REQUIRED GLOBAL)
cl2cm_library(cl2cm_system fmt::fmt ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
set_source_files_properties(installation.cpp PROPERTIES COMPILE_DEFINITIONS CL2CM_VERSION="${PROJECT_VERSION}")
