"""What pre-training on unlabelled recordings gains with few labels, on nine real devices."""

import argparse
import json
import tempfile
from pathlib import Path

from common import command, ism_classes, ism_folder

RECIPE = """
name: few_labels
sample_rate: 250 kHz
length: 16384
examples_per_class: 200
split: {train: 0.7, test: 0.3}
snr_db: {from: 0, to: 20, step: 5}
features:
  spec: {kind: spectrogram, n_fft: 32, average: 8}
models:
  pretrained:
    kind: convnext_v2_mae
    widths: &widths [16, 24, 48, 64]
    depths: &depths [1, 1, 3, 1]
    patch: 16
    decoder_width: 64
    normalise_targets: false
    epochs: 15
    learning_rate: 2e-3
  scratch: {kind: convnext_v2, widths: *widths, depths: *depths, patch: 16, epochs: 100}
  compact: {kind: compact_cnn, epochs: 100}
sweeps:
  labels:
    model: scratch
    settings: {labelled: [0.01, 0.05], start: [null, pretrained]}
  default:
    model: compact
    settings: {kind: [compact_cnn], labelled: [0.01, 0.05]}
only: [labels, default]
classes:
"""

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    seeds = parser.parse_args().seeds
    folder = json.dumps(str(ism_folder()))
    unlabelled = f"  unlabelled: {{recordings: {folder}, datatype: cu8, sample_rate: 250 kHz, examples: 1500}}\n"
    with tempfile.TemporaryDirectory() as data:
        recipe = Path(data, "recipe.yaml")
        recipe.write_text(RECIPE + ism_classes() + unlabelled)
        outcomes = [command("run", recipe, "--data", data, "--set", f"seed={seed}")[0] for seed in seeds]
    for rows in zip(*(outcome["sweeps"]["labels"] + outcome["sweeps"]["default"] for outcome in outcomes), strict=True):
        labels = outcomes[0]["models"][rows[0]["model"]]["fits"][0]["labelled"]
        scores = [row["balanced_accuracy"] for row in rows]
        print(
            f"{rows[0]['title']} ({labels} labels): mean {sum(scores) / len(scores):.3f} of",
            *(f"{s:.3f}" for s in scores),
        )
