graze_plugin(models)
