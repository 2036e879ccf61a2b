# The build folder is laid out like an install, so both find their parts the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(GRAZE_PRIVATE_DIR ${PROJECT_BINARY_DIR}/lib/graze)

# Adds sources to a target. A file named *.simd.c is compiled once for each SIMD level, with
# GRAZE_SIMD_LEVEL (0, 1, 2) and GRAZE_SIMD_SUFFIX (scalar, avx2, avx512) defined.
function(graze_sources target)
  set(plain ${ARGN})
  set(kernels ${ARGN})
  list(FILTER plain EXCLUDE REGEX "\\.simd\\.c$")
  list(FILTER kernels INCLUDE REGEX "\\.simd\\.c$")
  target_sources(${target} PRIVATE ${plain})
  if(NOT kernels)
    return()
  endif()
  foreach(level IN LISTS GRAZE_SIMD_LEVELS)
    list(FIND GRAZE_SIMD_LEVELS ${level} number)
    set(objects ${target}_${level})
    add_library(${objects} OBJECT ${kernels})
    get_target_property(visibility ${target} C_VISIBILITY_PRESET)
    if(visibility)
      set_target_properties(${objects} PROPERTIES C_VISIBILITY_PRESET ${visibility})
    endif()
    target_include_directories(${objects} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    target_compile_definitions(${objects} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>
                               GRAZE_SIMD_LEVEL=${number} GRAZE_SIMD_SUFFIX=${level})
    target_compile_options(${objects} PRIVATE ${GRAZE_FLAGS_${level}})
    if(GRAZE_SANITIZE MATCHES fuzzer)
      # Kernels parse nothing, and Clang takes minutes to instrument one in full.
      target_compile_options(${objects} PRIVATE -fno-sanitize=fuzzer-no-link,undefined -g0)
    endif()
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
  endforeach()
endfunction()

# graze_plugin(NAME [PUBLIC_ONLY] [SOURCES ...] [LIBRARIES ...]) builds the C files of the current
# folder, and any SOURCES, into lib/graze/plugins/NAME.so. PUBLIC_ONLY leaves it include/ alone.
function(graze_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg PUBLIC_ONLY "" "SOURCES;LIBRARIES")
  set(target graze_plugin_${name})
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(${target} MODULE)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} PREFIX "" C_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN/.."
    LIBRARY_OUTPUT_DIRECTORY ${GRAZE_PRIVATE_DIR}/plugins)
  graze_sources(${target} ${sources} ${arg_SOURCES})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES} m)
  if(NOT arg_PUBLIC_ONLY)
    target_link_libraries(${target} PRIVATE graze_core)
  endif()
  set_property(GLOBAL APPEND PROPERTY GRAZE_PLUGINS ${target})
endfunction()

# graze_optional_plugin(NAME NEEDS COMPONENT...) lists a plugin in the manifest whether or not it is
# built, so that a scene that uses it where it cannot be opened is told what it needs.
function(graze_optional_plugin name needs)
  list(JOIN ARGN " " components)
  set_property(GLOBAL APPEND PROPERTY GRAZE_OPTIONAL_PLUGINS graze_plugin_${name})
  set_property(GLOBAL APPEND PROPERTY GRAZE_OPTIONAL_LINES "${name}.so +${needs} ${components}")
endfunction()
