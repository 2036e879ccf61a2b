graze_plugin(hertz PUBLIC_ONLY)
