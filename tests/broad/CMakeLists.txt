add_library(moody MODULE moody.c)
target_include_directories(moody PRIVATE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(moody PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(test_broad_bench moody)
