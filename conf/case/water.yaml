# Fresh water at 20 degrees Celsius.
density: 998.2       # kg/m3
viscosity: 1.004e-6  # kinematic, m2/s
