# Every folder with a CMakeLists.txt is one shared library: a family of components.
file(GLOB families CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
foreach(family IN LISTS families)
  get_filename_component(folder ${family} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

# The manifest says which library has which name, so that a scene opens only those it needs.
get_property(plugins GLOBAL PROPERTY GRAZE_PLUGINS)
get_property(optional GLOBAL PROPERTY GRAZE_OPTIONAL_PLUGINS)
get_property(optional_lines GLOBAL PROPERTY GRAZE_OPTIONAL_LINES)
set(libraries ${plugins})
list(REMOVE_ITEM libraries ${optional})
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_FILE:\\0>")
add_custom_command(OUTPUT ${GRAZE_PRIVATE_DIR}/manifest
  COMMAND graze_manifest ${GRAZE_PRIVATE_DIR}/manifest ${libraries} -- ${optional_lines}
  DEPENDS graze_manifest ${plugins} VERBATIM)
add_custom_target(graze_plugins ALL DEPENDS ${GRAZE_PRIVATE_DIR}/manifest)
add_dependencies(graze_cli graze_plugins)
