frequency: 1  # Hz
heave: 0.5    # amplitude, chords
pitch: 30     # amplitude, degrees
phase: 90     # by which pitch leads heave, degrees; at 90 the nose is up while the foil rises
mean_pitch: 0 # degrees, about which the foil pitches
path: null    # a CSV file of time_s, heave_m and pitch_deg, run once in place of all the above
