name: drone_short
extends: drone
description: VGG11 beside our model, on vectors of 16,384 samples as in the first version of the paper's dataset.
length: 16384
examples_per_class: 1000
split: {train: 0.7, val: 0.1, test: 0.2}
features:
  spec: {kind: complex_spectrogram, keep: true}
  bursts: {n_fft: 128, bursts: 6, sink_lines: false}
models:
  best: {features: bursts, epochs: 60}
  vgg11: {kind: vgg, features: spec, layers: 11, batch_norm: true, head: pooled, hidden: 256, epochs: 3, batch_size: 16}
embeddings: {}
