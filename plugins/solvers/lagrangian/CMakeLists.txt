graze_plugin(lagrangian)
