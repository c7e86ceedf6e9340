# One machine with GPUs. Each GPU job gets devices of its own; CUDA_VISIBLE_DEVICES limits which.
# For several GPUs per model, raise gpu under train.
__use_yte__: true
__definitions__:
  - from casemt.machine.devices import visible_gpus

cores: all
rerun-incomplete: true
nolock: true
scheduler: greedy
resources:
  gpu: ?max(1, len(visible_gpus()))
set-resources:
  check: {gpu: 1}
  train: {gpu: 1}
  translate: {gpu: 1}
  time_decoding: {gpu: 1}
  margin: {gpu: 1}
  comet: {gpu: 1}
set-threads:
  train: 2
  time_decoding: 2
