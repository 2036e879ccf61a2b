graze_plugin(exporters)
