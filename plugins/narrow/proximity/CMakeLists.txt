graze_plugin(proximity)
