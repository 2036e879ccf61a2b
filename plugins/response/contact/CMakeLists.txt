graze_plugin(contact)
