# A Slurm cluster with a shared file system, sized for the papers' presets.
# Add your site's slurm_account and slurm_partition under default-resources.
executor: slurm
jobs: 100
local-cores: 4
rerun-incomplete: true
nolock: true
scheduler: greedy
latency-wait: 60
# Training that hits its time limit or is pre-empted is submitted again, and resumes.
retries: 10
default-resources:
  mem_mb: 4000
  runtime: 240
set-resources:
  read: {runtime: 720}
  fit: {mem_mb: 32000, runtime: 720}
  fit_restorer: {mem_mb: 8000, runtime: 720}
  margin: {gpu: 1, mem_mb: 16000, runtime: 720}
  check: {gpu: 1, mem_mb: 16000, runtime: 30}
  train: {gpu: 1, mem_mb: 32000, runtime: 2880}
  translate: {gpu: 1, mem_mb: 16000, runtime: 120}
  time_decoding: {gpu: 1, mem_mb: 16000, runtime: 120}
  comet: {gpu: 1, mem_mb: 16000, runtime: 60}
set-threads:
  train: 4
  time_decoding: 2
