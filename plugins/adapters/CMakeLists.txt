graze_plugin(adapters)
