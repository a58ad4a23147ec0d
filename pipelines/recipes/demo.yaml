name: demo
description: Five simulated signals and empty air.
seed: 7
sample_rate: 250 kHz
length: 4096
classes:
  beacon:
    simulate: tone
    frequency: &anywhere {uniform: [-70 kHz, 70 kHz]}
  sweep:
    simulate: lfm
    frequency: *anywhere
    bandwidth: {uniform: [20 kHz, 80 kHz]}
    duration: {uniform: [2 ms, 12 ms]}
  pager:
    simulate: fsk
    frequency: *anywhere
    symbol_rate: {choice: [1200, 2400]}
    deviation: 4.5 kHz
  modem:
    simulate: psk
    frequency: *anywhere
    order: 4
    symbol_rate: {uniform: [10 kHz, 40 kHz]}
  remote:
    simulate: ook
    frequency: *anywhere
    symbol_rate: {uniform: [1 kHz, 3 kHz]}
  nothing: {background: true}
examples_per_class: 800
channel:
  - {kind: frequency_offset, offset: {uniform: [-5 kHz, 5 kHz]}}
snr_db: {from: -14, to: 16, step: 2}
features:
  spec: {kind: spectrogram}
models:
  best: {kind: compact_cnn, features: spec, vary_receiver: true}
