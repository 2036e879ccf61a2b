graze_plugin(masses)
