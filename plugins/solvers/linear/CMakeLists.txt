graze_plugin(linear LIBRARIES ${GRAZE_AMD} ${GRAZE_CAMD} ${GRAZE_LDL})
target_include_directories(graze_plugin_linear SYSTEM PRIVATE ${GRAZE_SUITESPARSE_INCLUDE})
