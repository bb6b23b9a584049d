defaults:
  - water
  - _self_

flow_speed: null  # m/s; null: the foil pumps still water, and the speed is a result
channel:
  width: 0.9      # m
  length: 8       # m, for the banks' friction
