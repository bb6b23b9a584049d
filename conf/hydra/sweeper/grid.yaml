_target_: jaxfoil.sweeps.launcher.GridSweeper
params: null  # overrides to sweep over, for a sweep that is written in a file
