graze_plugin(setting)
