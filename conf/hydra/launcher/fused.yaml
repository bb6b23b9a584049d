_target_: jaxfoil.sweeps.launcher.FusedLauncher
