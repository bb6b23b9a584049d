"""Solvers: a problem in, settled loads out."""
