# Copy this folder and set your cluster's partitions and account. docs/cluster.md explains the rest.
executor: slurm
jobs: 50
cores: 8 # For each job that can use several.
local-cores: 2
retries: 2 # Memory and time grow by half with each try, and finished work is kept.
latency-wait: 30
slurm-status-command: squeue # Needs no accounting database.

default-resources:
  slurm_partition: cpu
  # slurm_account: my-project

set-resources:
  embed: &gpu
    slurm_partition: gpu
  embed_shard: *gpu
  train: *gpu
  import_checkpoint: *gpu
  transcribe: *gpu
  transcribe_shard: *gpu
  predict: *gpu
  probe_layers: *gpu
  erase: *gpu
