name: radar
description: Overlapped radar pulses from 5% of the labels, with a model that trains on a laptop.

sample_rate: 80 MHz
length: 2400
real: true
overlaps:
  count: 2
  signals:
    CW: &pulse
      simulate: tone
      gain_db: {grid: [-6.0206, -2.4988, 0]}  # amplitudes of 0.5, 0.75 and 1
      frequency: {grid: [25 MHz, 30 MHz, 35 MHz]}
      duration: {grid: [10 us, 15 us, 20 us, 25 us]}
      start: {grid: [0, 2.5 us, 5 us]}
      phase: -1.5707963267948966  # -pi/2: each pulse starts as a sine
    LFM: {<<: *pulse, simulate: lfm, bandwidth: {uniform: [3.75 MHz, 6.25 MHz]}}
    BPSK: {<<: *pulse, simulate: barker}
split: {train: 0.8, test: 0.2}
snr_db: {from: -16, to: 16, step: 4}
snr_definition: {over: record, per: sum}
views:
  coloured: {noise: {kind: coloured}}
  band_pass: {noise: {kind: coloured, exponent: 0, low: 20 MHz}}
  off_grid:
    signals:
      gain_db: {uniform: [-6, 0]}
      frequency: {uniform: [25 MHz, 35 MHz]}
      duration: {uniform: [10 us, 25 us]}
      start: {uniform: [0, 5 us]}
      phase: null
  training:  # mostly faint: a level that is listed more often is drawn more often
    snr_db: [-16, -16, -16, -14, -14, -12, -12, -10, -8, -4, 4, 16]
    noise:
      - {kind: white, weight: 8}
      - {kind: coloured}
      - {kind: coloured, exponent: 0, low: 20 MHz}

mixed: {keep: false}
features:
  iq: {kind: iq, keep: false}
models:
  # Few labels are enough to name pulses at high SNR. The teacher does that for the unlabelled training rows.
  teacher:
    kind: template_cnn
    templates: 0
    labelled: 0.05
    snr_db: [0, 8, 16]
    displace: 0.1
    epochs: 25
    batch_size: 32
    test_views: []
  best:
    kind: template_cnn
    labelled: 0.05
    teacher: teacher
    epochs: 17
    displace: 0.25
    train_view: training
    test_each_snr: true
    test_views: [coloured, band_pass, off_grid]
