find_package(nlohmann_json 3.11 REQUIRED)
cl2cm_library(cl2cm_contract cl2cm_system nlohmann_json::nlohmann_json)
