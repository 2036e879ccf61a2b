graze_plugin(loads PUBLIC_ONLY)
