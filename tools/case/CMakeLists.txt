find_package(nlohmann_json 3.11 REQUIRED)
cl2cm_library(cl2cm_case cl2cm_contract cl2cm_support nlohmann_json::nlohmann_json)
