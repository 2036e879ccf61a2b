# graze_core holds the rooms that plugins and commands share. It is private: installed beside the
# plugins, with no headers. The public library, graze, exports only what include/ declares.
set(sources)
foreach(room base geometry world host graph collision dynamics step scene output)
  file(GLOB_RECURSE in_room CONFIGURE_DEPENDS ${room}/*.c)
  list(APPEND sources ${in_room})
endforeach()
add_library(graze_core SHARED)
graze_sources(graze_core ${sources})
set_target_properties(graze_core PROPERTIES
  OUTPUT_NAME graze-core LIBRARY_OUTPUT_DIRECTORY ${GRAZE_PRIVATE_DIR})
math(EXPR internal_version
  "${PROJECT_VERSION_MAJOR} * 1000000 + ${PROJECT_VERSION_MINOR} * 1000 + ${PROJECT_VERSION_PATCH}")
target_compile_definitions(graze_core PUBLIC
  GZ_VERSION="${PROJECT_VERSION}" GZ_INTERNAL_VERSION=${internal_version})
target_include_directories(graze_core PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(graze_core PUBLIC m Threads::Threads PRIVATE
  PkgConfig::libxml2 PkgConfig::jansson PkgConfig::xxhash PkgConfig::qhull PkgConfig::nettle
  PkgConfig::zlib ${GRAZE_LTDL} ${CMAKE_DL_LIBS})
target_link_options(graze_core PRIVATE LINKER:-Bsymbolic-functions)
include(output/Player.cmake)

file(GLOB sources CONFIGURE_DEPENDS api/*.c)
add_library(graze SHARED ${sources})
add_library(graze::graze ALIAS graze)
set_target_properties(graze PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 INSTALL_RPATH "$ORIGIN/graze")
target_include_directories(graze PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(graze PRIVATE graze_core)

add_subdirectory(cli)
