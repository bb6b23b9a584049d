defaults:
  - command
  - solver: builtin
  - case: channel
  - motion: paper
  - report: default
  - _self_

frames: 16  # of the last cycle's fields and animation, from the built-in solver; 0: none

foil:
  chord: 0.3          # m
  pivot: 30           # % of chord behind the nose
  thickness: 15       # % of chord
  camber_position: 4  # tenths of chord
  camber: 0           # % of chord
