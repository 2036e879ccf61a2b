file(GLOB continuous CONFIGURE_DEPENDS continuous/*.c)
graze_plugin(bvh SOURCES ${continuous})
