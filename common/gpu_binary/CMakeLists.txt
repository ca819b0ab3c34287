find_package(yaml-cpp REQUIRED)
cl2cm_library(cl2cm_gpu_binary cl2cm_contract yaml-cpp)
