# The command table is the list of files in commands/.
file(GLOB commands CONFIGURE_DEPENDS commands/*.c)
set(table "")
foreach(file IN LISTS commands)
  get_filename_component(name ${file} NAME_WE)
  string(APPEND table "GZ_COMMAND(${name})\n")
endforeach()
file(CONFIGURE OUTPUT command_table.inc CONTENT "${table}")

# Everything but the programs' main functions.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/programs/[^/]*$")
add_library(graze_commands STATIC ${sources})
target_link_libraries(graze_commands PUBLIC graze graze_core PkgConfig::jansson PkgConfig::xxhash)

add_executable(graze_cli programs/graze.c)
add_executable(graze::cli ALIAS graze_cli)
set_target_properties(graze_cli PROPERTIES
  OUTPUT_NAME graze INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/../lib/graze")
target_include_directories(graze_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(graze_cli PRIVATE graze_commands)

add_executable(graze_manifest programs/manifest.c)
set_target_properties(graze_manifest PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(graze_manifest PRIVATE graze_commands)
include(Batch.cmake)
