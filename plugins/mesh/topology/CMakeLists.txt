graze_plugin(topology)
