name: radar_gpu
extends: radar_paper
description: The paper's networks on its 224-pixel images, with radar_small's short training and one network for all SNRs.
only: baselines
features:
  image: {range_db: 25}
models:
  pretrained: {epochs: 40, learning_rate: 1.148e-3}
  mae_pretrained: {epochs: 8, learning_rate: 5e-4}
  scratch: &short
    {per_snr: false, test_each_snr: true, epochs: 60, learning_rate: 5e-4, warm_up: 0.05, augment: rand_augment_upright}
  best: {<<: *short, test_views: []}
  resnet: *short
  convnext: *short
  vgg: &gentle {<<: *short, learning_rate: 1e-4}
  vit: *gentle
  mae: *gentle
  svm: &pooled {per_snr: false, test_each_snr: true}
  knn: *pooled
