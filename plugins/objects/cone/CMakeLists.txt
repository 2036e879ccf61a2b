graze_plugin(cone PUBLIC_ONLY)
