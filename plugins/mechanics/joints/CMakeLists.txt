graze_plugin(joints)
