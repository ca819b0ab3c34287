find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
cl2cm_library(cl2cm_diff cl2cm_case cl2cm_session PNG::PNG Threads::Threads)
