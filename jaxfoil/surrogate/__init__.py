"""The MLP that stands in for the solver: the network, its fit and its errors."""
