defaults:
  - command
  - solver: builtin
  # These two and the chord are for a table that `sample` did not make.
  - case: null    # channel or open_water
  - motion: null  # paper
  - report: default
  - _self_

run: null      # the folder that `train` wrote
chord: null    # m
workers: null  # picks at a time; null: one a core
frames: 16     # of each wake's animation, from the built-in solver; 0: none
