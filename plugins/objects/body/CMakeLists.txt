graze_plugin(body)
