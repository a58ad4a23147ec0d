name: drone_links
extends: drone
description: The drone recipe with ExpressLRS, DJI's DroneID and OcuSync 2 as well.

classes:
  ExpressLRS:
    <<: &elrs {hop_channels: 80, hop_spacing: 1 MHz, frequency: {normal: [-100 kHz, 25 kHz]}, hop_level_db: 1.5}
    simulate: lora
    bandwidth: 812.5 kHz
    one_of:  # each of its packet rates
      - {spreading_factor: 6, duration: 3.3 ms, period: 4 ms, preamble: 14, hop_every: 4}
      - {spreading_factor: 5, duration: 2.374 ms, period: 3.003 ms, preamble: 12, hop_every: 4}
      - {spreading_factor: 5, duration: 1.507 ms, period: 2 ms, preamble: 12, hop_every: 4}
      - {spreading_factor: 7, duration: 5.871 ms, period: 6.667 ms, preamble: 12, hop_every: 4}
      - {spreading_factor: 7, duration: 7.605 ms, period: 10 ms, preamble: 12, hop_every: 4}
      - {spreading_factor: 8, duration: 10.798 ms, period: 20 ms, preamble: 12, hop_every: 2}
  ExpressLRS_FLRC:
    <<: *elrs
    simulate: fsk
    symbol_rate: 650 kHz
    deviation: 162.5 kHz
    bt: 1
    duration: 389 us
    period: [1 ms, 2 ms]
    hop_every: 2
  DroneID:
    simulate: dji
    link: droneid
    duration: 643 us
    period: 600 ms
    hop_channels: 5
    hop_spacing: 15 MHz
    frequency: {normal: [-10.5 MHz, 25 kHz]}
  OcuSync_video:  # its period is an assumption
    simulate: dji
    link: video_10
    duration: 1.073 ms
    period: {uniform: [1.2 ms, 2.1 ms]}
    frequency: {uniform: [-2 MHz, 2 MHz]}
  OcuSync_control:  # its period and its channels are assumptions
    simulate: dji
    link: control
    duration: 501 us
    period: {uniform: [4 ms, 10 ms]}
    hop_channels: 40
    hop_spacing: 2 MHz
    hop_level_db: 1.5
    frequency: {normal: [0, 25 kHz]}
