# The same jobs as processes on this machine, to try a cluster run out.
defaults:
  - slurm
  - _self_

scheduler: local
jobs: 2
cpus: 1
minutes: 10080
