name: radar_paper
extends: radar
description: Overlapped radar pulses from 5% of the labels, by the paper's own protocol. Meant for a GPU.
paper:
  citation: >-
    "Self-Supervised Representation Learning for Quasi-Simultaneous Arrival Signal Identification Based on
    Reconnaissance Drones", Drones 7(7), 475, 2023, doi:10.3390/drones7070475.
  departures:
    - An example lasts 30 µs, and SNR is the power of the two pulses' sum over all of it, against noise in the whole band.
    - The paper does not give its STFT. Ours has Hamming frames of 128 samples, and shows 60 dB under the peak.
    - Coloured noise is 1/f. The paper gives no shape, so band-pass noise from 20 MHz up is a second reading.
    - The encoder has Atto's widths, as the paper's Table 4 says, and not the smaller ones in its text.
    - Fine-tuning freezes nothing, since the paper is unclear. The table `freezing` has all three readings.
    - Pre-training uses the 80% outside the test split, with normalised target patches and no weight decay on GRN.
    - Weights start with a deviation of 0.02, where the paper prints 0.2. There are no flips and no centre crop.
    - The paper does not size its baselines. Ours are ResNet-50, VGG16, ViT-B/16, ConvNeXt-T, an RBF SVM and 5 neighbours.
    - The `scratch` control, and the tables `mask_shape`, `freezing` and `augmentation`, are not in the paper.
    - The paper prints 0.801 as its mean in coloured noise, but its nine values average 0.782.

views:
  training: null
features:
  iq: null
  image: {kind: stft_image, keep: false}

models:
  teacher: null
  # The rates are the paper's base rates times batch_size / 256.
  pretrained: &pretraining
    kind: convnext_v2_mae
    snr_db: clean
    epochs: 800
    batch_size: 196
    learning_rate: 1.148e-4
    warm_up: 0.05
    augment: crop
  scratch: &tuning
    kind: convnext_v2
    labelled: 0.05
    per_snr: true
    test_views: []
    epochs: 250
    batch_size: 32
    learning_rate: 2.5e-5
    warm_up: 0
    final_rate: 1e-6
    weight_decay: 0.3
    augment: rand_augment
  best:
    <<: *tuning
    start: pretrained
    test_views: [off_grid]
    paper: {-16: 0.5702, -12: 0.6081, -8: 0.6421, -4: 0.7430, 0: 0.8792, 4: 0.9475, 8: 0.9744, 12: 0.9785, 16: 0.9792}
  coloured:
    <<: *tuning
    start: pretrained
    view: coloured
    paper: {-16: 0.5524, -12: 0.5685, -8: 0.6003, -4: 0.7009, 0: 0.8251, 4: 0.9081, 8: 0.9498, 12: 0.9656, 16: 0.9677}
  band_pass: {<<: *tuning, start: pretrained, view: band_pass}
  pooled: {<<: *tuning, start: pretrained, per_snr: false, test_each_snr: true}
  clean: {<<: *tuning, start: pretrained, per_snr: false, snr_db: clean, paper: 0.9812}
  svm: {kind: svm, labelled: 0.05, per_snr: true, test_views: [], paper: 0.5856}
  knn: {kind: knn, labelled: 0.05, per_snr: true, test_views: [], paper: 0.3594}
  resnet: {<<: *tuning, kind: resnet, paper: 0.7556}
  vgg: {<<: *tuning, kind: vgg, paper: 0.7451}
  vit: {<<: *tuning, kind: vit, paper: 0.7495}
  mae_pretrained: {<<: *pretraining, kind: vit_mae}
  mae: {<<: *tuning, kind: vit, start: mae_pretrained, paper: 0.5941}
  convnext: {<<: *tuning, kind: convnext, paper: 0.8067}

sweeps:
  pretraining_noise:
    description: "Table 5: pre-training on clean or noisy images."
    model: clean
    settings:
      - {start.snr_db: clean, snr_db: clean, paper: 0.9812}
      - {start.snr_db: clean, snr_db: 0, paper: 0.8792}
      - {start.snr_db: 0, snr_db: clean, paper: 0.9639}
      - {start.snr_db: 0, snr_db: 0, paper: 0.8252}
  noise:
    description: "Table 6: white and coloured noise, with a network for each SNR; and one network for all SNRs."
    compare: [best, coloured, band_pass, pooled]
  decoder:
    description: "Table 7: the decoder's size."
    model: clean
    settings:
      - {start.decoder_depth: 1, start.decoder_width: 128, paper: 0.9812}
      - {start.decoder_depth: 1, start.decoder_width: 256, paper: 0.9704}
      - {start.decoder_depth: 1, start.decoder_width: 512, paper: 0.9721}
      - {start.decoder_depth: 4, start.decoder_width: 128, paper: 0.9703}
  patch:
    description: "Table 8: the patch's size."
    model: clean
    settings:
      - {start.patch: 32, start.mask_ratio: 0.6, paper: 0.9812}
      - {start.patch: 16, start.mask_ratio: 0.6, paper: 0.9676}
      - {start.patch: 16, start.mask_ratio: 0.75, paper: 0.9690}
  pretraining_length:
    description: "Table 9: the length of pre-training."
    model: clean
    settings:
      - {start.epochs: 450, paper: 0.9638}
      - {start.epochs: 800, paper: 0.9812}
  baselines:
    description: "Table 11 and Figure 10: the baselines, and the same network without pre-training."
    compare: [svm, knn, resnet, vgg, vit, mae, convnext, scratch, best]
  mask_ratio:
    description: "Figure 9: the share that is hidden."
    model: clean
    settings: {start.mask_ratio: [0.5, 0.6, 0.7, 0.8, 0.9]}
  mask_shape:
    description: Masks in time or frequency alone, which the paper argues against.
    model: clean
    settings: {start.mask: [random, time, frequency]}
  freezing:
    description: What fine-tuning leaves as it is. The head alone needs a higher rate.
    model: clean
    settings: [{freeze: none}, {freeze: early}, {freeze: encoder, learning_rate: 1e-3}]
  augmentation:
    description: RandAugment with and without rotation and shear, which make a carrier look like a chirp.
    model: clean
    settings: {augment: [rand_augment, rand_augment_upright, []]}
