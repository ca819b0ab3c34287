# The drivers hide every symbol that comes from a static library.
add_library(cl2cm_exported_simulator OBJECT exported.cpp)
target_link_libraries(cl2cm_exported_simulator PUBLIC cl2cm_simulator)
