# @package _global_
# Every value that the paper states. Those that it leaves open keep our defaults.
surrogate:
  widths: [128, 64, 32]
  learning_rate: 1.0e-3
  validation_share: 0.2

reward:
  power_max: 140
  efficiency_min: 0.38

agent:
  learning_rate: 1.0e-4
  epsilon_start: 0.9
  epsilon_end: 0.1
  exploration_rounds: 100  # the whole run
  encode_state: false
  sharpen_reward: false
  reuse_policy: false
  restart_share: 0
  stop_when_settled: false
