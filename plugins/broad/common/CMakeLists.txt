# What the bundled broad phases share. Like them, it sees nothing of Graze but include/.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(graze_broad_common STATIC)
set_target_properties(graze_broad_common PROPERTIES C_VISIBILITY_PRESET hidden)
graze_sources(graze_broad_common ${sources})
target_include_directories(graze_broad_common PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
