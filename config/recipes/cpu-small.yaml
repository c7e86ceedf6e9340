# A small transformer for tens of thousands of pairs: a few minutes on one CPU core.
# It has no dropout, so that an interrupted training ends exactly like an undisturbed one.
marian:
  type: transformer
  dim-emb: 128
  enc-depth: 1
  dec-depth: 1
  transformer-dim-ffn: 256
  transformer-heads: 4
  transformer-ffn-activation: relu
  tied-embeddings-all: true
  max-length: 160
  mini-batch-words: 500
  maxi-batch: 100
  learn-rate: 0.004
  lr-warmup: 300
  lr-decay-inv-sqrt: 300
  optimizer-params: [0.9, 0.98, 1.0e-9]
  clip-norm: 0
  exponential-smoothing: 0.01
  sync-sgd: true
  # Passes over the data, not updates, so that a longer encoding is not trained less.
  after: 2e
  valid-metrics: [ce-mean-words]
  valid-freq: 300u
  early-stopping: 5
  save-freq: 299u
  disp-freq: 100u
  data-threads: 1
  workspace: 300
decoder:
  beam-size: 4
  normalize: 1
  mini-batch: 16
  maxi-batch: 100
  maxi-batch-sort: src
  workspace: 128
