# The flags of every target.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The kernels are tuned at -O2. Release flags that the user has chosen stay.
if(CMAKE_C_FLAGS_RELEASE STREQUAL "-O3 -DNDEBUG")
  set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
endif()

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wvla -Wformat=2 -Wno-format-nonliteral
                    -Werror=implicit-function-declaration)
# A fused multiply-add rounds differently, so it would make results depend on the SIMD level.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-semantic-interposition)
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  # Wide vectors pass only between static functions, whose calling convention is private.
  add_compile_options(-Wno-psabi -Wno-format-truncation)
else()
  # Whole-number constants are anonymous enums here.
  add_compile_options(-Wno-psabi -Wno-missing-field-initializers -Wno-enum-float-conversion)
endif()
if(GRAZE_STRICT)
  add_compile_options(-Werror)
endif()
if(GRAZE_SANITIZE)
  add_compile_options(-fsanitize=${GRAZE_SANITIZE} -fno-sanitize-recover=all -g1
                      -fno-omit-frame-pointer)
  # The programs are C, so they lack the C++ part of that runtime.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize=undefined>)
  add_link_options(-fsanitize=${GRAZE_SANITIZE})
endif()

set(GRAZE_SIMD_LEVELS scalar)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND GRAZE_SIMD_LEVELS avx2 avx512)
endif()
set(GRAZE_FLAGS_scalar "")
set(GRAZE_FLAGS_avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
set(GRAZE_FLAGS_avx512 ${GRAZE_FLAGS_avx2} -mavx512f -mavx512vl -mavx512dq -mavx512bw)
