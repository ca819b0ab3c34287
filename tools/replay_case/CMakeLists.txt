find_package(nlohmann_json 3.11 REQUIRED)
cl2cm_library(cl2cm_case cl2cm_storage nlohmann_json::nlohmann_json)
