defaults:
  - channel
  - _self_

flow_speed: 0.5  # m/s
channel: null
