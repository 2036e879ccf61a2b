graze_plugin(fem)
