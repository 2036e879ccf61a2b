graze_plugin(convex)
