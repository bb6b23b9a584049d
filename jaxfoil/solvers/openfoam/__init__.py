"""OpenFOAM as a solver: the same problem, meshed, run and read back."""
