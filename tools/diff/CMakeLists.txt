find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
cl2cm_library(cl2cm_diff cl2cm_case cl2cm_helpers ${ZSTD_LIBRARY} PNG::PNG Threads::Threads)
