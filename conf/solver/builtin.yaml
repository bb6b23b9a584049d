name: builtin
turbulence: spalart_allmaras  # or none, for laminar flow
refine: 1          # 2 halves every cell and the time step
step_travel: 0.01  # chords that the water passes the foil in a step, at refine=1
tolerance: 0.002   # share of a mean that further cycles may still change
max_cycles: 150    # a run that has not settled by then gives no result
