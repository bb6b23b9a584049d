defaults:
  - command
  - surrogate: default
  - agent: default
  - report: default
  - cluster: null  # slurm or local, for a sweep
  - _self_
  - experiment: null  # paper: the paper's own settings
  - override hydra/launcher: fused
  - override hydra/sweeper: grid

seed: 0        # of the agent; the surrogate has its own
workers: null  # a sweep's batches at a time; null: one a core, or two a GPU

data:
  path: null  # a CSV file; null: the bundled 624 designs
  inputs: [pivot, thickness, camber_position, camber]
  minimize: [power_w]
  maximize: [efficiency]

reward:                 # 100 efficiency - power / 10, plus beta inside both thresholds
  beta: 5
  power_max: auto       # W; auto: at the knee of the front
  efficiency_min: auto  # a fraction; auto: at the knee of the front
  margin: 0.05          # auto loosens the knee by this share of each objective's range

ask:                    # hard limits; any but the last replaces the reward
  power_max: null       # W: the best efficiency at this power or less
  power_target: null    # W: the best efficiency at this power...
  power_band: 0.0025    # ...give or take this share of it
  efficiency_min: null  # a fraction: the least power at this efficiency or more
  thrust_min: null      # N
