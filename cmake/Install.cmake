# Installing and packaging. The build folder gets the same layout, so it serves as a prefix too.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_CURRENT_LIST_DIR}/package)

# All that a plugin needs is the headers.
add_library(graze_headers INTERFACE)
add_library(graze::plugin ALIAS graze_headers)
target_include_directories(graze_headers INTERFACE ${PROJECT_SOURCE_DIR}/include)

target_link_options(graze PRIVATE LINKER:--version-script=${package_dir}/exports.map)
set_property(TARGET graze APPEND PROPERTY LINK_DEPENDS ${package_dir}/exports.map)

# Installs a folder of the sources, and links it into the build folder.
function(graze_install_folder source destination)
  install(DIRECTORY ${source}/ DESTINATION ${destination} PATTERN __pycache__ EXCLUDE)
  set(link ${PROJECT_BINARY_DIR}/${destination})
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY ${parent})
  if(NOT EXISTS ${link})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${source} ${link} SYMBOLIC)
  endif()
endfunction()

# Installs a file from the same place in the build folder.
function(graze_install_built path)
  cmake_path(GET path PARENT_PATH destination)
  install(FILES ${PROJECT_BINARY_DIR}/${path} DESTINATION ${destination})
endfunction()

function(graze_install_template template path)
  configure_file(${package_dir}/${template} ${path} @ONLY)
  graze_install_built(${path})
endfunction()

get_property(plugins GLOBAL PROPERTY GRAZE_PLUGINS)
install(TARGETS graze_cli DESTINATION bin)
install(TARGETS graze DESTINATION lib)
install(TARGETS graze_core DESTINATION lib/graze)
install(TARGETS ${plugins} DESTINATION lib/graze/plugins)
if(TARGET graze_batch_mpi)
  install(TARGETS graze_batch_mpi DESTINATION lib/graze)
endif()
graze_install_built(lib/graze/manifest)

graze_install_folder(include/graze include/graze)
graze_install_folder(scenes share/graze/scenes)
graze_install_folder(core/cli/kit/data share/graze/kit)
install(DIRECTORY docs DESTINATION share/doc/graze PATTERN __pycache__ EXCLUDE)
install(FILES README.md DESTINATION share/doc/graze)
install(FILES LICENSE DESTINATION share/doc/graze RENAME copyright)

# The Python package. A wheel takes it from the sources by itself.
if(NOT SKBUILD)
  set(python_packages lib/python3/dist-packages)
  install(DIRECTORY python/graze DESTINATION ${python_packages} PATTERN __pycache__ EXCLUDE)
  install(CODE "set(packages ${python_packages})")
  install(SCRIPT ${package_dir}/PythonPath.cmake)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python)
  if(NOT EXISTS ${PROJECT_BINARY_DIR}/python/graze)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/graze ${PROJECT_BINARY_DIR}/python/graze SYMBOLIC)
  endif()
endif()

graze_install_template(graze-config.cmake.in lib/cmake/graze/graze-config.cmake)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/lib/cmake/graze/graze-config-version.cmake
  COMPATIBILITY SameMajorVersion)
graze_install_built(lib/cmake/graze/graze-config-version.cmake)
graze_install_template(graze.pc.in lib/pkgconfig/graze.pc)
graze_install_template(completion.bash share/bash-completion/completions/graze)

set(man_page share/man/man1/graze.1)
add_custom_command(OUTPUT ${man_page}
  COMMAND ${CMAKE_COMMAND} "-Dprogram=${CMAKE_CROSSCOMPILING_EMULATOR};$<TARGET_FILE:graze_cli>"
          -D version=${PROJECT_VERSION}
          -D output=${PROJECT_BINARY_DIR}/${man_page} -P ${package_dir}/ManPage.cmake
  DEPENDS graze_cli ${package_dir}/ManPage.cmake ${package_dir}/graze.1.in VERBATIM)
add_custom_target(graze_man_page ALL DEPENDS ${man_page})
graze_install_built(${man_page})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  # Debian requires an address; this one is reserved, and reaches nobody.
  set(CPACK_PACKAGE_CONTACT "The Graze authors <nobody@graze.example>" CACHE STRING
    "The maintainer of the .deb")
  set(CPACK_PACKAGE_DESCRIPTION
    "Runs SOFA scene files and rigid-body scenes from the command line or from C\nand Python.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_PRE_BUILD_SCRIPTS ${package_dir}/Debian.cmake)
  set(control ${PROJECT_BINARY_DIR}/debian)
  file(WRITE ${control}/shlibs "libgraze 0 graze (>= ${PROJECT_VERSION})\n")
  file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3 (>= 3.10), python3-numpy")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, cmake, openmpi-bin")
  include(CPack)
endif()
