# This object goes into users' libraries, so it is compiled without the build's flags, such as sanitizers.
set(support_object ${CMAKE_CURRENT_BINARY_DIR}/call_support.o)
add_custom_command(OUTPUT ${support_object}
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -O2 -fPIC -fno-exceptions -fno-stack-protector -fvisibility=hidden
          -Wall -Wextra -Wno-missing-field-initializers -I${PROJECT_SOURCE_DIR}
          -c ${CMAKE_CURRENT_SOURCE_DIR}/embedded/call_support.cpp -o ${support_object}
  DEPENDS embedded/call_support.cpp call_table.h call_types.h ${PROJECT_SOURCE_DIR}/common/contract/cpu_kernel_abi.h
  VERBATIM)

cl2cm_library(cl2cm_entry_points)
set_source_files_properties(embedded_files.cpp PROPERTIES
  OBJECT_DEPENDS "${support_object};${CMAKE_CURRENT_SOURCE_DIR}/call_types.h"
  COMPILE_DEFINITIONS "CALL_SUPPORT=\"${support_object}\";CALL_TYPES=\"${CMAKE_CURRENT_SOURCE_DIR}/call_types.h\"")
