name: drone_paper
description: The drone paper's 17,744 vectors, four VGGs and five folds, on simulated links. Meant for a GPU.
paper:
  citation: >-
    S. Glüge, M. Nyfeler, A. Aghaebrahimian, N. Ramagnano and C. Schüpbach, "Robust Low-Cost Drone Detection and
    Classification in Low SNR Environments", arXiv:2406.18624v1, 2024.
  departures:
    - Unless the published files were given, the links and the traffic are simulated, where the paper's are recorded.
    - All links are heard in one window at 2440 MHz, so that tuning reveals none.
    - The folds are true folds, which test each vector once. The authors' code draws five splits whose test sets overlap.
    - The paper's column is its accuracy. Its balanced accuracies are 0.932, 0.935, 0.937 and 0.939.

# Frequencies are offsets from 2440 MHz. Each range of a carrier or a period is what real units differ by.
sample_rate: 14 MHz
length: 1048576
keep: false
classes:
  DJI:
    <<: &unit {hop_level_db: 1.5}
    simulate: ofdm
    examples: 1280
    subcarriers: 80
    spacing: 15 kHz
    duration: 2.18 ms
    period: {normal: [14 ms, 0.5 us]}
    hop_channels: 45
    hop_spacing: 1.7 MHz
    frequency: {normal: [1.4 MHz, 25 kHz]}
  FutabaT14:
    <<: [*unit, &fasst {simulate: fsk, symbol_rate: {normal: [1.5 MHz, 50]}, deviation: {normal: [500 kHz, 10 kHz]}}]
    examples: 3472
    hop_channels: 23
    hop_order: powers
    one_of:
      - spreading: 11
        duration: 1.4 ms
        period: {normal: [15 ms, 0.5 us]}
        hop_spacing: 3.072 MHz
        frequency: {normal: [-832 kHz, 25 kHz]}
      - spreading: 7
        duration: 0.6 ms
        period: {normal: [6.3 ms, 0.2 us]}
        hop_spacing: 2.048 MHz
        frequency: {normal: [-12.096 MHz, 25 kHz]}
  FutabaT7:
    <<: [*unit, *fasst]
    examples: 801
    spreading: 11
    duration: 1.7 ms
    period: {normal: [8 ms, 0.3 us]}
    hop_channels: 36
    hop_spacing: 2.048 MHz
    hop_order: step
    frequency: {normal: [1.216 MHz, 25 kHz]}
  Graupner:
    <<: *unit
    simulate: fsk
    examples: 801
    symbol_rate: {normal: [250 kHz, 8]}
    deviation: 62.5 kHz
    duration: 3.7 ms
    period: {normal: [10 ms, 0.3 us]}
    reply: 1.9 ms
    reply_after: 1.3 ms
    reply_db: {uniform: [-15, 0]}
    hop_channels: 75
    hop_spacing: 1.014 MHz
    frequency: {normal: [1.548 MHz, 25 kHz]}
  Noise:
    <<: &lab
      wifi_load: {uniform: [0.01, 0.4]}
      wifi_db: {uniform: [5, 30]}
      bluetooth_load: {uniform: [0, 0.5]}
      bluetooth_db: {uniform: [-5, 20]}
      phase: 0  # a random phase would change nothing in noise
      steps: {loguniform: [0.7, 50]}  # the floor, in steps of the converter
    background: true
    simulate: traffic
    examples: 8872
    busy: [true, false]  # mixed with either noise below, this gives the paper's four kinds
  Taranis:
    <<: *unit
    simulate: fsk
    examples: 1663
    resting: {uniform: [0.3, 0.7]}
    period: {normal: [9 ms, 0.3 us]}
    hop_channels: 47
    hop_spacing: 1.5 MHz
    hop_order: step
    frequency: {uniform: [-1.5 MHz, -0.3 MHz]}
    one_of:
      - {symbol_rate: 70 kHz, deviation: 57 kHz, bt: 1, duration: 4.4 ms}
      - {symbol_rate: 100 kHz, deviation: 70 kHz, duration: 3.1 ms}
  Turnigy:
    <<: *unit
    simulate: fsk
    examples: 855
    symbol_rate: {normal: [500 kHz, 15]}
    deviation: {normal: [186 kHz, 4 kHz]}
    duration: 1.3 ms
    period: {normal: [3.85 ms, 0.1 us]}
    hop_channels: 164
    hop_used: 16
    hop_spacing: 0.5 MHz
    frequency: {normal: [1.25 MHz, 25 kHz]}
noise:
  - {kind: white, phase: 0}
  - {<<: *lab, kind: traffic}
snr_db: {from: -20, to: 30, step: 2}

features:
  spec: {kind: complex_spectrogram, normalise: false}
models:
  vgg11: &vgg
    kind: vgg
    layers: 11
    batch_norm: true
    head: pooled
    hidden: 256
    folds: 5
    epochs: 200
    batch_size: 8
    learning_rate: 0.005
    final_rate: 0.005
    warm_up: 0
    weight_decay: 0
    paper: 0.944
  vgg13: {<<: *vgg, layers: 13, paper: 0.947}
  vgg16: {<<: *vgg, layers: 16, paper: 0.947}
  vgg19: {<<: *vgg, layers: 19, paper: 0.952}
sweeps:
  depth:
    description: "Table 6: the four networks, over five folds."
    compare: [vgg11, vgg13, vgg16, vgg19]
embeddings:
  vgg11: {neighbours: [10, 30, 100]}
