name: v2x_paper
description: The V2X paper's 4,500 signals and three methods, at one sample rate and one length for all technologies.
paper:
  citation: >-
    C. Skiribou and F. Elbahhar, "V2X Wireless Technology Identification Using Time-Frequency Analysis and Random Forest
    Classifier", Sensors 21(13), 4286, 2021, doi:10.3390/s21134286.
  departures:
    - >-
      Why the scores differ from the printed ones. The paper gives no sample rates or record lengths. If each technology
      keeps its own, the singular values tell them apart with no signal present, since they grow with the rate and with the
      root of the length. Here all share one rate and length, so only the waveform is left. That the printed 0.99 comes
      from this is our inference, since the paper's code is not public.
    - An example lasts 1.07 ms, from a random start. The IMFs and the spectral correlation are of its middle 8,192 samples.
    - SNR is the signal's power while it is on, against the noise in the whole 61.44 MHz.
    - The waveforms have the standards' frames and reference signals, where the paper's model is plain OFDM.
    - NR at 50 MHz and 15 kHz is left out, since it needs a longer FFT than the paper lists.
    - The IMFs are of the real part, by PyEMD's rules. The forest has 100 trees, and the SVM a Gaussian kernel with C = 1.
    - Scores here are closed-set. The paper counts it an error when the cyclic test finds nothing; see the share taken for empty air.
    - The table `noise_only` and the model `best` are not in the paper.

sample_rate: 61.44 MHz
length: 65536
classes:
  its_g5: {simulate: its_g5, data_rate: [6, 9, 12, 18, 24, 27], gap: 32 us, payload: 1000}
  lte_v2x: {simulate: lte_v2x, bandwidth: [10 MHz, 20 MHz], order: [4, 16]}
  nr_v2x:
    simulate: nr_v2x
    order: [4, 16]
    one_of:
      - {bandwidth: 10 MHz, spacing: 15 kHz}
      - {bandwidth: 20 MHz, spacing: 15 kHz}
      - {bandwidth: 10 MHz, spacing: 30 kHz}
      - {bandwidth: 20 MHz, spacing: 30 kHz}
      - {bandwidth: 50 MHz, spacing: 30 kHz}
examples_per_class: 1500
snr_db: {from: -10, to: 18, step: 2}
split: {train: 0.6666666666, test: 0.3333333334}  # 3,000 and 1,500 signals
views:
  noise_only: {snr_db: -200}  # the same rows and labels, with the signals far under the noise

mixed: {keep: false}
features:
  hilbert: {kind: hilbert_svd, samples: 8192}
  correlation: {kind: spectral_correlation}
  lines: {kind: cyclic_lines}
  cyclic: {kind: cyclic}
models:
  forest: &forest {kind: random_forest, features: hilbert, test_views: [], paper: 0.99}
  svm: &svm {kind: svm, features: correlation, standardise: true, test_views: [], paper: 0.96}
  test: &test {kind: cyclic_test, features: lines, false_alarm: 0.1, test_views: []}
  best: &best {kind: random_forest, features: cyclic, test_views: []}
  forest_per_snr: {<<: *forest, per_snr: own_rows}
  svm_per_snr: {<<: *svm, per_snr: own_rows, paper: null}
  forest_noise: {<<: *forest, view: noise_only, paper: null}
  svm_noise: {<<: *svm, view: noise_only, paper: null}
  test_noise: {<<: *test, view: noise_only}
  best_noise: {<<: *best, view: noise_only}
sweeps:
  pooled:
    description: "Table 2 and Figure 4: one model for all SNRs."
    compare: [forest, svm, test, best]
  per_snr:
    description: "Figure 5: trained and tested apart at each SNR."
    compare: [forest_per_snr, svm_per_snr, test]
  noise_only:
    description: Trained and tested with the signals left out. Chance is one in three.
    compare: [forest_noise, svm_noise, test_noise, best_noise]
embeddings:
  hilbert: {}
  correlation: {}
  cyclic: {}
