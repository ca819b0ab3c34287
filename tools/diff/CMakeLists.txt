find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
cl2cm_library(cl2cm_diff cl2cm_case PNG::PNG Threads::Threads)
