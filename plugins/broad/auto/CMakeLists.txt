graze_plugin(auto PUBLIC_ONLY)
