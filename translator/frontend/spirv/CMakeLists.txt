find_package(SPIRV-Tools REQUIRED)

cl2cm_library(cl2cm_spirv cl2cm_frontend cl2cm_analysis)
target_link_libraries(cl2cm_spirv PRIVATE SPIRV-Tools-static)
