graze_plugin(springs)
