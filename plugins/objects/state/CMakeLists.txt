graze_plugin(state)
