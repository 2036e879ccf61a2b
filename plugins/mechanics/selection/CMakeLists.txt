graze_plugin(selection)
