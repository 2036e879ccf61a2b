graze_plugin(path PUBLIC_ONLY)
