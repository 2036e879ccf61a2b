graze_plugin(cloth)
