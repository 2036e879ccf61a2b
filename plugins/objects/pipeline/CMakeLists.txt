graze_plugin(pipeline)
