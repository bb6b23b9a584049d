flow_speed: null     # m/s; null: the foil pumps still water, and the speed is a result
density: 998.2       # kg/m3, of fresh water at 20 degrees Celsius
viscosity: 1.004e-6  # kinematic, m2/s
channel:
  width: 0.9         # m
  length: 8          # m, for the banks' friction
