# Every folder with a CMakeLists.txt is one shared library: a family of components.
file(GLOB families CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
foreach(family IN LISTS families)
  get_filename_component(folder ${family} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

# The manifest says which library has which name, so that a scene opens only those it needs.
get_property(plugins GLOBAL PROPERTY GRAZE_PLUGINS)
list(TRANSFORM plugins REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE libraries)
add_custom_command(OUTPUT ${GRAZE_PRIVATE_DIR}/manifest
  COMMAND graze_manifest ${GRAZE_PRIVATE_DIR}/manifest ${libraries}
  DEPENDS graze_manifest ${plugins} VERBATIM)
add_custom_target(graze_plugins ALL DEPENDS ${GRAZE_PRIVATE_DIR}/manifest)
add_dependencies(graze_cli graze_plugins)
