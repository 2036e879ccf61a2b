graze_plugin(loads)
