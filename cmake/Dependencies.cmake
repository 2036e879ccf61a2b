# The libraries that Graze is built on. scripts/packages.txt names their Debian packages.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libxml2 REQUIRED IMPORTED_TARGET libxml-2.0)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(nettle REQUIRED IMPORTED_TARGET nettle)
pkg_check_modules(qhull REQUIRED IMPORTED_TARGET qhull_r)
find_library(GRAZE_LTDL ltdl REQUIRED)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib)

# The rest is optional. Each sets graze_has_PART, and a run that needs a missing one is told so.
foreach(part PLAYER SUITESPARSE BULLET MPI)
  option(GRAZE_WITH_${part} "Use it if it is found" ON)
endforeach()

function(graze_optional part found without)
  if(GRAZE_WITH_${part} AND found)
    set(graze_has_${part} ON PARENT_SCOPE)
  else()
    set(graze_has_${part} OFF PARENT_SCOPE)
    message(NOTICE "Graze is built without ${without}")
  endif()
endfunction()

find_path(GRAZE_SUITESPARSE_INCLUDE amd.h PATH_SUFFIXES suitesparse)
find_library(GRAZE_AMD amd)
find_library(GRAZE_CAMD camd)
find_library(GRAZE_LDL ldl)
set(found OFF)
if(GRAZE_SUITESPARSE_INCLUDE AND GRAZE_AMD AND GRAZE_CAMD AND GRAZE_LDL)
  set(found ON)
endif()
graze_optional(SUITESPARSE ${found} "SuiteSparse, so it has no sparse direct solver")

# Later releases of three.js have dropped calls that the player makes.
find_path(GRAZE_THREE_DIR three.min.js
  PATHS /usr/share/javascript/three /usr/local/share/javascript/three PATH_SUFFIXES build
  DOC "The folder of three.js r111 (Debian: libjs-three)")
find_file(GRAZE_ORBIT_CONTROLS OrbitControls.js HINTS ${GRAZE_THREE_DIR} ${GRAZE_THREE_DIR}/..
  PATH_SUFFIXES examples/js/controls)
set(found OFF)
if(EXISTS ${GRAZE_THREE_DIR}/three.min.js AND GRAZE_ORBIT_CONTROLS)
  file(READ ${GRAZE_THREE_DIR}/three.min.js three)
  if(three MATCHES "REVISION ?= ?[\"']111[\"']")
    set(found ON)
  endif()
endif()
graze_optional(PLAYER ${found}
  "the player, which needs three.js r111 exactly; GRAZE_THREE_DIR can name its folder")

include(CheckLanguage)
pkg_check_modules(bullet QUIET bullet)
set(found OFF)
if(bullet_FOUND AND GRAZE_WITH_BULLET)
  check_language(CXX)
  if(CMAKE_CXX_COMPILER)
    set(found ON)
  endif()
endif()
graze_optional(BULLET ${found} "Bullet or a C++ compiler, so it has no BulletCollisionDetection")

pkg_check_modules(openmpi QUIET IMPORTED_TARGET ompi-c)
graze_optional(MPI "${openmpi_FOUND}" "Open MPI, so `graze batch` cannot run under its mpirun")
