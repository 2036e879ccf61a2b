graze_plugin(mappings)
