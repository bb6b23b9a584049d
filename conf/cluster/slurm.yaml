scheduler: slurm
jobs: 8           # the work is split evenly among these, as one array
cpus: 4           # of each job
gpus: 0           # of each job
memory_gb: null   # of each job; null: the cluster's default, as for the keys below
minutes: 120      # time limit of each job
partition: null
account: null
qos: null
constraint: null
