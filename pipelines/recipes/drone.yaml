name: drone
extends: drone_paper
description: The drone paper's six links, length and SNRs, simulated, with a model that trains on a laptop.
paper: null

classes:
  DJI: &even {examples: null}  # drops the paper's uneven counts, for examples_per_class
  FutabaT14: *even
  FutabaT7: *even
  Graupner: *even
  Noise: *even
  Taranis: *even
  Turnigy: *even
examples_per_class: 3900
split: {train: 0.8, val: 0.066, test: 0.134}

features:
  spec: null
  bursts: {kind: multiscale, keep: true}
models:
  vgg11: null
  vgg13: null
  vgg16: null
  vgg19: null
  best: {kind: burst_net, epochs: 30, background_s: 120}
sweeps: {}
embeddings:
  best: {neighbours: [10, 30]}
