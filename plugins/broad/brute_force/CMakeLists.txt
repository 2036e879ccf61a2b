graze_plugin(brute_force PUBLIC_ONLY)
