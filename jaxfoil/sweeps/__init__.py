"""Many runs of `train` as one piece of work: Hydra's plugins, the statistics, and the output."""
