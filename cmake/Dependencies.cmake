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

find_path(GRAZE_SUITESPARSE_INCLUDE amd.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(GRAZE_AMD amd REQUIRED)
find_library(GRAZE_CAMD camd REQUIRED)
find_library(GRAZE_LDL ldl REQUIRED)

set(GRAZE_THREE_HINTS /usr/share/javascript/three /usr/local/share/javascript/three)
find_path(GRAZE_THREE_DIR three.min.js PATHS ${GRAZE_THREE_HINTS} PATH_SUFFIXES build REQUIRED
  DOC "The folder of three.js r111 (Debian: libjs-three)")
find_file(GRAZE_ORBIT_CONTROLS OrbitControls.js HINTS ${GRAZE_THREE_DIR} ${GRAZE_THREE_DIR}/..
  PATH_SUFFIXES examples/js/controls REQUIRED)

# Optional: without them, BulletCollisionDetection and batches over MPI are left out.
pkg_check_modules(bullet QUIET bullet)
pkg_check_modules(openmpi QUIET IMPORTED_TARGET ompi-c)
