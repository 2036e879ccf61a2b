graze_plugin(ode)
