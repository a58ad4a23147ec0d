name: radar_small
extends: radar_paper
description: The radar paper's method and baselines, with small networks and short training, for a laptop.
paper:
  citation: >-
    "Self-Supervised Representation Learning for Quasi-Simultaneous Arrival Signal Identification Based on
    Reconnaissance Drones", Drones 7(7), 475, 2023, doi:10.3390/drones7070475.
  departures:
    - The data and labels are those of radar_paper, whose departures hold here too.
    - Images are 128 pixels square and not 224, every network is much smaller, and training is short, at higher rates.
    - Images show 25 dB under the peak, and RandAugment has no rotation or shear. Both help short training to get going.
    - One network serves all nine SNRs, and each test example is scored at one of them.
only: baselines
features:
  image: {size: 128, range_db: 25}
models:
  pretrained:
    <<: &brief {decoder_width: 64, epochs: 8, batch_size: 64, learning_rate: 2e-3}
    widths: &widths [20, 20, 40, 80]
  scratch:
    <<: &short {per_snr: false, epochs: 60, learning_rate: 1e-3, warm_up: 0.05, augment: rand_augment_upright}
    widths: *widths
  best: {<<: *short, test_views: []}
  svm: {per_snr: false}
  knn: {per_snr: false}
  resnet: {<<: *short, layers: 18, width: 12}
  vgg: {<<: *short, layers: 11, width: 8, hidden: 128}
  vit: {<<: [&tiny {width: 64, depth: 4, heads: 2}, *short]}
  mae_pretrained: {<<: [*tiny, *brief], decoder_depth: 1}
  mae: *short
  convnext: {<<: *short, widths: *widths, depths: [2, 2, 6, 2]}
