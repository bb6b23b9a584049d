# What every command shares. Commands write their own files, and Hydra leaves none.
defaults:
  - override /hydra/job_logging: none
  - override /hydra/hydra_logging: none

out: null  # the folder for the results; null: one under outputs/, named after the settings

hydra:
  help:
    app_name: jaxfoil
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${scratch_folder:}  # Hydra's multirun.yaml would overwrite one in `out`
