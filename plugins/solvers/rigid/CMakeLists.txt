graze_plugin(rigid)
