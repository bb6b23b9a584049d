"""Design a flapping hydrofoil: simulate, fit a surrogate and search it."""
