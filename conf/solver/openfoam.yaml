name: openfoam
turbulence: realizable_k_epsilon  # or spalart_allmaras, or none for laminar flow
channel_losses: estimated  # that set a pumped speed, as for the built-in solver; or simulated
refine: 1           # 2 halves every cell and the time step
step_travel: 0.02   # chords that the water passes the foil in a step, at refine=1
nudge: 1            # strength of the first cycles' push on a channel's wake; 0: none, -1: other way
tolerance: 0.002    # share of a mean that further cycles may still change
max_cycles: 150     # a run that has not settled by then gives no result
