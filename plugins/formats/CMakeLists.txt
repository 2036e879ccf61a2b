graze_plugin(formats)
