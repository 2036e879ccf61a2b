graze_plugin(pressures)
