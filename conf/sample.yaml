defaults:
  - command
  - solver: builtin
  - case: channel
  - motion: paper
  - space: paper
  - cluster: null  # slurm or local
  - _self_

workers: null  # designs at a time; null: one a core
foil:
  chord: 0.3   # m
