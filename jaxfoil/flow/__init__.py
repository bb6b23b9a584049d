"""The built-in flow solver. Lengths are in chords, times in periods, and density is 1."""
