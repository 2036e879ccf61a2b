graze_plugin(impulse)
