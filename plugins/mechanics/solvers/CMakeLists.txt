graze_plugin(solvers)
