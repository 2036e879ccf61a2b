graze_plugin(bvh)
