name: collisions
description: Bluetooth LE, 802.15.4 and bare carriers, simulated, often on one channel at once, with a box for every burst.

sample_rate: 10 MHz
length: 32768
emitters: [1, 2, 2, 3]  # a value that is listed twice is drawn twice as often
classes:
  ble:
    simulate: ble
    duration: {loguniform: [0.2 ms, 2.1 ms]}
    frequency: &channels [-3 MHz, -2 MHz, 0, 0, 0, 0, 0, 2 MHz, 3 MHz]
  ieee802154: {simulate: ieee802154, duration: {uniform: [0.55 ms, 4.2 ms]}, frequency: *channels}
  tone: {simulate: tone, duration: {loguniform: [0.3 ms, 3 ms]}, frequency: *channels}
  background: {background: true, examples: 200}
examples_per_class: 2000
channel: {kind: frequency_offset, offset: {uniform: [-100 kHz, 100 kHz]}}
receiver: {kind: dc_offset, level_db: {uniform: [-60, -25]}}
snr_db: {from: 5, to: 40, step: 5}
split: {train: 0.8, val: 0.08, test: 0.12}

keep: false
features:
  spec: {n_fft: 128, average: 8, keep: true}
models:
  best: {kind: box_net, cells: 16, epochs: 16, fresh_noise: false, mirror: true}
