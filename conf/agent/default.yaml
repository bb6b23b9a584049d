learning_rate: 3.0e-3  # Adam
gamma: 0.95  # discount
tau: 0.2  # share of the online network blended into the target at each update
epsilon_start: 0.9  # chance of a random action, falling linearly...
epsilon_end: 0.1  # ...to this
exploration_rounds: 8  # ...over this many rounds

environments: 4096  # stepped in parallel
episode_steps: 8  # time limit; short, so that restarts cover the lattice
round_steps: 16  # steps between two checks of the greedy policy
max_rounds: 100  # the budget
updates_per_step: 8  # gradient updates after each step of all environments
batch_size: 128  # transitions in an update
replay_size: 32768  # transitions kept, rounded up to whole steps
hidden_layers: 1  # of the Q-network
hidden_width: 64  # units in each

# Departures from the paper's agent; false or 0 turns one off. See docs/search.md.
encode_state: true  # expand the state into hat functions at each stride of the actions
sharpen_reward: true  # learn from nearness to the best reward met so far
reuse_policy: true  # act on the greedy policy of the last check, not of the latest update
restart_share: 0.2  # share of episodes that start at the best design met so far
stop_when_settled: true  # after exploration, stop once the greedy policy leads to that reward
resolution: 0.05  # nearness that the sharpening and the stop aim for, as a share of the tolerance
