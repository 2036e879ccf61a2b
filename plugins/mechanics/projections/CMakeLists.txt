graze_plugin(projections)
