# A user's project.
cmake_minimum_required(VERSION 3.16)
project(user C)
find_package(cl2cm 0.1 REQUIRED)

cl2cm_translate(scale_cm.cpp scale.cl OPTIONS -DFACTOR=3)
add_custom_target(cm ALL DEPENDS scale_cm.cpp)

cl2cm_add_library(kernels scale.cl OPTIONS -DFACTOR=3)
add_executable(app app.c)
target_link_libraries(app PRIVATE kernels)
