graze_plugin(proximity PUBLIC_ONLY)
