name: v2x
description: ITS-G5, LTE-V2X and NR-V2X through fading, with a carrier error, gaps and partial allocations.

sample_rate: 30.72 MHz
length: 32768  # a subframe and a symbol, so that a whole period of each technology is in view
classes:
  its_g5:
    simulate: its_g5
    data_rate: [3, 4.5, 6, 9, 12, 18, 24, 27]
    payload: {loguniform: [40, 1500]}
    gap: {loguniform: [20 us, 2 ms]}
  lte_v2x:
    <<: &sidelink
      bandwidth: [10 MHz, 20 MHz]
      allocation: {uniform: [0.01, 1]}
      load: [0, 0.5, 1]
      sync: 0.05
      order: [4, 16, 64]
    simulate: lte_v2x
    subchannel: [5, 10, 10]
  nr_v2x:
    <<: *sidelink
    simulate: nr_v2x
    spacing: [15 kHz, 15 kHz, 30 kHz, 30 kHz, 60 kHz]
    symbols: [10, 13, 13]
    references: [2, 3]
examples_per_class: 2500
channel:
  - kind: fading
    profile: [rural_los, urban_approaching_los, street_crossing_nlos, highway_los, highway_nlos, epa, eva, etu]
  - {kind: frequency_offset, offset: {uniform: [-5 kHz, 5 kHz]}}
snr_db: {from: -10, to: 18, step: 2}
views:
  white: {channel: []}
  noise_only: {snr_db: -200}
  training:  # mostly faint: a level that is listed more often is drawn more often
    snr_db: [-12, -12, -10, -10, -10, -8, -8, -6, -3, 0, 6, 12, 18, 30, 50]

mixed: {keep: false}
features:
  cyclic: {kind: cyclic}
models:
  best:
    kind: mlp
    fresh_noise: true
    vary_receiver: true
    train_view: training
    epochs: 14
    ignore:  # a cell's downlink has a sidelink's symbols and prefixes, and without this would pass for one
      - &cell
        simulate: ofdm
        spacing: [15 kHz, 15 kHz, 30 kHz]
        subcarriers: {loguniform: [72, 600]}
        prefix: 0.0714
        sync_every: [15, 15, 70]  # a Zadoff-Chu symbol, like a sidelink's reference signal
      - {<<: *cell, duration: [72 us, 143 us, 215 us], period: [250 us, 500 us], sync_every: [8, 70]}
    test_views: [white, noise_only]
embeddings:
  best: {}
