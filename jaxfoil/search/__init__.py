"""Search a lattice of scored designs: rewards, Pareto fronts and a Double DQN."""
