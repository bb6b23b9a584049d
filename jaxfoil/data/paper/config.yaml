# jaxfoil.sample 3296761724d9dba95df69cb5
workers: null
solver:
  name: builtin
  turbulence: spalart_allmaras
  refine: 1.0
  step_travel: 0.01
  tolerance: 0.002
  max_cycles: 150
case:
  flow_speed: null
  density: 998.2
  viscosity: 1.004e-06
  channel:
    width: 0.9
    length: 8.0
foil:
  chord: 0.3
motion:
  frequency: 1.0
  heave: 0.5
  pitch: 30.0
  phase: 90.0
space:
  pivot: 0:50:2
  thickness:
  - 6.0
  - 9.0
  - 12.0
  - 15.0
  - 18.0
  - 24.0
  camber_position:
  - 0.0
  - 4.0
  camber:
  - 0.0
  - 1.0
  - 2.0
  - 4.0
